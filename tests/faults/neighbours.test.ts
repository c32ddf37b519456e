import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { AGENT_NAMESPACE, limits } from "@warpwatch/model";
import { Scrapes } from "@warpwatch/prometheus";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { pagedCsvResponse } from "../../packages/hub/src/http/csv";
import { closeServer, createHttpServer, listen } from "../../packages/hub/src/http/server";
import { facts, frameAt, status, uploadAt } from "../fuzz/samples";
import { nowSecond, startTestHub, type TestHub } from "../support/hub";
import { until } from "../support/wait";

type Agent = Awaited<ReturnType<TestHub["agent"]>>;

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop());

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));
const webSocketOf = ({ socket }: Pick<Agent, "socket">) => socket.io.engine.transport.ws;
const isOnline = async ({ hostId }: Agent) => (await hub.api.get(`/hosts/${hostId}`)).state === "online";

/** While `nuisance` goes on, again and again, a well-behaved host must be stored and shown in full. */
async function expectUnharmed(nuisance: () => Promise<unknown>) {
  const [agent, browser, gpuId] = [await hub.agent(), await hub.browser(), `GPU-${randomUUID()}`];
  await agent.describe([gpuId]);
  browser.socket.emit("watch", { hostIds: [agent.hostId] });
  await browser.saw(({ details }) => details);

  let isOver = false;
  const bothering = (async () => {
    while (!isOver) await nuisance();
  })();
  const samples = times(2, (index) => [nowSecond() - 60 + index, 40 + index]);
  for (const [second, value] of samples) {
    await agent.frame(second, [value]);
    expect(await agent.upload(gpuId, second, value)).toEqual({ ok: true, refused: [] });
    await browser.saw((update) => update.samples?.some((sample) => sample.second === second));
  }
  isOver = true;
  await bothering;
  expect(agent.socket.connected).toBe(true);
  expect(await hub.utilisations(gpuId)).toEqual(samples);
  for (const { socket } of [agent, browser]) socket.disconnect();
}

describe("other hosts are stored and shown while an agent floods the hub with", () => {
  const newGpus = () => times(limits.gpusPerHost, (index) => ({ ...facts.gpus[0], id: `GPU-${randomUUID()}`, index }));
  const messages = {
    frames: () => ["frame", frameAt(nowSecond())],
    statuses: () => ["status", status],
    "facts about new GPUs": () => [
      "facts",
      { ...facts, gpus: newGpus().map(({ id, name, vendor }) => ({ id, name, vendor })), revision: 1 },
    ],
    "uploads that do not wait": () => ["upload", { blocks: [], through: null }, () => {}],
  };

  test.for(Object.entries(messages))("%s, for which it is cut off", async ([, message]) => {
    await expectUnharmed(async () => {
      const flooder = await hub.agent();
      while (flooder.socket.connected) {
        for (let count = 0; count < 20; count++) flooder.socket.emit(...message());
        await nextTurn();
      }
      expect(flooder.heard.refused[0]).toMatchObject({ message: expect.stringContaining("messages a second") });
    });
  });

  test("events and blocks of new GPUs, of which it may have only so many", async () => {
    const flooder = await hub.agent();
    const { blocks, events } = uploadAt(nowSecond(), 0);
    let [sequence, refusedCount] = [0, 0];
    await expectUnharmed(async () => {
      const answer = await flooder.socket.emitWithAck("upload", {
        blocks: times(limits.seriesPerHost + 1, () => ({ ...blocks[0], gpuId: `GPU-${randomUUID()}` })),
        events: times(limits.eventsPerUpload, () => ({ ...events[0], sequence: sequence++ })),
        through: null,
      });
      refusedCount += answer.refused.length;
    });
    expect(refusedCount).toBeGreaterThan(0);
    expect(await hub.store.prisma.series.count({ where: { hostId: flooder.hostId } })).toBe(limits.seriesPerHost);
  });

  test("malformed uploads, whose answers hold it back", async () => {
    const flooder = await hub.agent();
    await expectUnharmed(async () => {
      const sentAt = performance.now();
      expect(await flooder.socket.emitWithAck("upload", { blocks: "none" })).toMatchObject({ ok: false });
      expect(performance.now() - sentAt).toBeGreaterThan(100);
    });
  });

  test("connections", async () => {
    const { hello } = await hub.agent();
    await expectUnharmed(() => Promise.allSettled(times(30, () => hub.connect(AGENT_NAMESPACE, hello))));
  });
});

test("an agent that asks and never reads the answers is dropped", async () => {
  const deaf = await hub.agent();
  webSocketOf(deaf).pause();
  // Each of these gets a reason many times its size. Sent blind, they must not come too fast for the hub.
  const upload = { blocks: times(limits.blocksPerUpload, () => 0), through: null };
  await expectUnharmed(() =>
    until(
      "the agent to be dropped",
      async () => {
        const PONG = "3";
        webSocketOf(deaf).send(PONG);
        deaf.socket.emit("upload", upload, () => {});
        return !(await isOnline(deaf));
      },
      120,
    ),
  );
  webSocketOf(deaf).terminate();
}, 180_000);

test("nothing queues for a browser that stops reading, and it gets the latest when it reads again", async () => {
  const [agent, slow, quick] = [await hub.agent(), await hub.browser(), await hub.browser()];
  const gpuIds = times(3, () => `GPU-${randomUUID()}`);
  const processes = (user: string) =>
    times(limits.processesPerGpu, (pid) => ({ pid, user, command: "x".repeat(1000) }));
  const shows = (user: string) => (update) => update.details?.[0]?.gpus[0]?.processes[0]?.user === user;
  for (const { socket } of [slow, quick]) socket.emit("watch", { hostIds: [agent.hostId] });
  await slow.saw(({ details }) => details);
  webSocketOf(slow).pause();

  // Nearly a megabyte each, which is far more in all than the system buffers.
  const CHANGES = 20;
  for (let change = 1; change <= CHANGES; change++) {
    await agent.describe(gpuIds, { processes: processes(`user-${change}`) });
    await quick.saw(shows(`user-${change}`));
  }
  webSocketOf(slow).resume();
  await slow.saw(shows(`user-${CHANGES}`));
  expect(slow.updates.filter(({ details }) => details).length).toBeLessThan(CHANGES * 0.75);
});

test.for(["csv", "metrics"])(
  "an endless %s is made only as it is read, and a reader that stops is dropped",
  async (kind) => {
    const PIECE = "x".repeat(2 ** 16);
    let madeBytes = 0;
    function* endless<Piece>(piece: Piece) {
      for (; ; madeBytes += PIECE.length) yield piece;
    }
    const csv = getRequestListener(() => pagedCsvResponse("endless.csv", [], endless([[PIECE]])));
    const server = createHttpServer(undefined, 500).on("request", (request, response) =>
      kind === "csv" ? csv(request, response) : new Scrapes().answer(request, response, endless(PIECE)),
    );
    onTestFinished(() => closeServer(server));
    const { port } = await listen(server, { host: "127.0.0.1", port: 0 });
    get(`http://127.0.0.1:${port}`, (response) => response.on("error", () => {})).on("error", () => {});
    const [socket] = await once(server, "connection");
    await until("the reader to be dropped", () => socket.destroyed);
    expect(madeBytes).toBeGreaterThan(0);
    expect(madeBytes).toBeLessThan(64 * 2 ** 20);
  },
);
