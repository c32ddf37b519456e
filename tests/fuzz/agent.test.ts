import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { RefusedError } from "@warpwatch/agent/link";
import { Notices } from "@warpwatch/agent/notices";
import { Reporter } from "@warpwatch/agent/reporter";
import { diffFacts, emptyLedger, fromRow, gpuMetrics, hostMetrics, RUNS_CAPABILITY } from "@warpwatch/model";
import fc from "fast-check";
import { Server } from "socket.io";
import { afterAll, expect, test } from "vitest";
import { cases, damagedJson } from "../support/fuzz";
import { gpuId } from "../support/hosts";
import { madeUpExecutor } from "../support/made-up-probes";
import { until } from "../support/wait";
import { facts, status, work } from "./samples";

const AT_ONCE = 30;

const { ledger } = diffFacts(emptyLedger, { facts, status, isKnown: true }, 100);
const permissions = { allowHeavy: false, hasTurn: true, isOverdue: false };
/** What a hub says, by the message that it is or answers. */
const valid = {
  welcome: { protocol: 1, capabilities: [RUNS_CAPABILITY], hostId: "host", storedThrough: 0 },
  ledger: {
    ...ledger,
    values: { driverVersion: "580.1" },
    gpus: [{ ...ledger.gpus[0], values: { vbiosVersion: "96" } }],
  },
  clock: Date.now(),
  upload: { ok: true, refused: [{ what: "block", index: 0, reason: "too old" }] },
  runs: { ok: true, orders: [{ taskId: "task", runId: "run", work, gpuIds: [gpuId()], ...permissions }] },
  problem: "ignored",
  refused: { code: "unavailable", message: "Later.", retry: true },
  alive: "no callback",
};

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const io = new Server(server);
afterAll(() => io.close());

/** By the agent's name: what its first connection is told, and whether a later one has delivered. */
const scripts = new Map<string, { damaged: object | null; hasRecovered: boolean }>();

io.of("/agent").on("connection", (socket) => {
  const script = scripts.get(socket.handshake.auth.name) ?? expect.unreachable();
  const { damaged } = script;
  script.damaged = null;
  const said = { ...valid, clock: Date.now(), ...damaged };
  socket.emit("welcome", damaged && "ledger" in damaged ? { ...valid.welcome, ledger: said.ledger } : said.welcome);
  socket.on("clock", (answer) => answer(said.clock));
  socket.on("upload", (_, answer) => answer(said.upload));
  socket.once("runs", (_, answer) => answer(said.runs));
  socket.on("frame", ([second]) => {
    script.hasRecovered ||= !damaged && Math.abs(second - Date.now() / 1000) < 30;
  });
  if (!damaged) return;
  socket.once("status", () => {
    socket.emit("runsChanged");
    for (const event of ["problem", "refused", "alive"]) if (event in damaged) socket.emit(event, said[event]);
  });
  // After a sample or two under what it was told.
  setTimeout(() => socket.disconnect(true), 1500);
});

async function expectRecovery(name: string, damaged: object) {
  const script = { damaged, hasRecovered: false };
  scripts.set(name, script);
  const host = madeUpExecutor();
  const reporter = new Reporter({
    ...{ key: name, folder: null, notices: new Notices(() => {}), runs: host.executor },
    hub: { url: new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`), ca: null },
    now: () => ({ bootId: "boot", bootSeconds: performance.now() / 1000, wallSeconds: Date.now() / 1000 }),
    observe: () => ({ facts, status, sample: { host: fromRow(hostMetrics, []), gpus: [fromRow(gpuMetrics, [1])] } }),
    credentials: () => ({ name }),
  });
  host.vanish();
  const running = reporter.run();
  const recovery = until("its frames", () => script.hasRecovered).then(() => reporter.stop({ waitForHub: false }));
  const error = await Promise.all([running, recovery]).then(
    () => null,
    (thrown) => thrown,
  );
  script.hasRecovered = true;
  // Only the hub's own word, that there is no use in trying again, may end an agent.
  if (!(error instanceof RefusedError && damaged.refused?.retry === false))
    expect.soft(error, JSON.stringify(damaged)).toBeNull();
}

test("an agent that a hub sends a damaged message reports again afterwards", async () => {
  const kinds = Object.entries(valid).map(([kind, message]) => ({
    weight: typeof message === "object" ? 3 : 1,
    arbitrary: damagedJson(message).map((damaged) => ({ [kind]: damaged })),
  }));
  const waiting = fc.sample(fc.noBias(fc.oneof(...kinds)), cases(AT_ONCE));
  while (waiting.length > 0) {
    const group = waiting.splice(0, AT_ONCE);
    await Promise.all(group.map((damaged, index) => expectRecovery(`${waiting.length + index}`, damaged)));
  }
});
