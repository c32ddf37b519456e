import { once } from "node:events";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { VERSION } from "@warpwatch/model";
import { backUp } from "@warpwatch/store";
import { afterAll, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { hostOf } from "../faults/rig";
import { startStandIns } from "../notify/stand-ins";
import { runRhythm } from "../runs/rig";
import { startTestHub } from "../support/hub";
import { cleanUp, repositoryRoot, scratchFolder } from "../support/processes";
import { valuesIn } from "../support/spool";
import { silentLog } from "../support/stores";
import { type Expected, expectFleet, type Message, pack, releasesFolder } from "./fixtures";
import { makeUpFleet } from "./made-up-fleet";

const WATTS = [300, 321, 350];

afterAll(cleanUp);

/** Passes the first WebSocket on to a hub, and notes what is said. Later ones are cut. */
async function startEavesdropper(hubUrl: string) {
  const messages: Message[] = [];
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (agent, request) => {
    if (messages.length > 0) return agent.terminate();
    const hub = new WebSocket(hubUrl + request.url);
    const relay = (from: Message["from"], speaker: WebSocket, listener: WebSocket) =>
      speaker
        .on("close", () => listener.close())
        .on("message", (data, isBinary) => {
          expect(isBinary).toBe(false);
          messages.push({ from, text: `${data}` });
          listener.send(`${data}`);
        });
    // The hub speaks first, so its socket is open by the time that the agent does.
    relay("hub", hub, agent);
    relay("agent", agent, hub);
  });
  await once(server, "listening");
  return { messages, stop: () => server.close(), url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test(`record what release ${VERSION} writes`, async () => {
  const destination = join(releasesFolder, VERSION);
  if (existsSync(destination)) throw new Error(`${destination} exists. Remove it only if it was never released.`);
  const [folder, dataFolder] = [scratchFolder(), scratchFolder()];
  const standIns = await startStandIns();
  const hub = await startTestHub({ runRhythm, notifications: { timing: { quietSeconds: 0 } } }, { dataFolder });
  const user = { name: "made-up-admin", password: "a made-up password" };
  await hub.api.post("/users", { ...user, role: "admin" });
  const { api } = await hub.signIn(user.name, user.password);
  const apiToken = (await api.post("/api-tokens", { name: "made-up token", role: "admin" })).token;
  const enrolmentToken = (await api.post("/enrolment-tokens", {})).token;
  const answers = await makeUpFleet(hub, standIns.inbox("webhook"));

  const { messages, url, stop } = await startEavesdropper(hub.url);
  const gpu = { trace: WATTS.map((watts) => ({ powerMilliwatts: watts * 1000 })) };
  const state = join(scratchFolder(), "agent");
  const host = hostOf({ ...hub, url, token: enrolmentToken }, { name: "made-up-2", state, gpu });
  const { name, machineId, boardId, gpuId } = host.identity;
  const wattsSpooled = async () => [...new Map(valuesIn(await host.spooled(), gpuId, "powerWatts"))];
  host.start();
  await host.reports(5);
  await host.agent.stop();
  const uploaded = await wattsSpooled();
  expect(await host.stored()).toEqual(uploaded);

  // With no hub to be had, one run leaves its samples in a segment, and another in the journal.
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    host.start([]);
    await host.samples(4);
    await host.agent.stop(signal);
  }
  const spooled = await wattsSpooled();
  expect(new Set(spooled.map(([, watts]) => watts))).toEqual(new Set(WATTS));

  const recordedAt = new Date().toISOString();
  const machine = { name, machineId, boardId, gpuId };
  const expected: Expected = { recordedAt, user, apiToken, enrolmentToken, machine, uploaded, spooled, answers };
  await expectFleet(hub, expected);
  await hub.stop();
  standIns.stop();
  stop();
  await backUp({ dataFolder, packageRoot: repositoryRoot, log: silentLog }, join(folder, "fleet.backup"));
  pack(dataFolder, "database", join(folder, "database.tar.br"));
  pack(state, ".", join(folder, "agent.tar.br"));
  writeFileSync(join(folder, "conversation.jsonl"), messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
  cpSync(folder, destination, { recursive: true });
});
