import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { backUp, restore } from "@warpwatch/store";
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { hashSecret } from "../../packages/hub/src/access/secrets";
import { hostOf } from "../faults/rig";
import { setWallClock } from "../support/history";
import { startTestHub, type TestHub } from "../support/hub";
import { lacksPostgres } from "../support/postgres";
import { cleanUp, repositoryRoot, scratchFolder } from "../support/processes";
import { sharedDatabaseUrl, silentLog } from "../support/shared-postgres";
import { until } from "../support/wait";
import { type Expected, expectFleet, type Message, releasesFolder, unpack } from "./fixtures";

const versions = readdirSync(releasesFolder).filter((name) => /^\d+\.\d+\.\d+/.test(name));
const options = { packageRoot: repositoryRoot, log: silentLog };

afterAll(cleanUp);

async function hubOn(database?: Parameters<typeof startTestHub>[1]) {
  const hub = await startTestHub({}, database);
  onTestFinished(hub.stop);
  return hub;
}

async function serverHubFrom(file: string) {
  const databaseUrl = await sharedDatabaseUrl();
  await restore({ ...options, databaseUrl, dataFolder: scratchFolder(), keepReplaced: false }, file);
  return hubOn({ databaseUrl });
}

/** Says the agent's part, and waits wherever it waited: for the greeting, the welcome and each answer. */
async function replay(hub: TestHub, conversation: Message[]) {
  const socket = new WebSocket(`${hub.url}/socket.io/?EIO=4&transport=websocket`);
  onTestFinished(() => socket.terminate());
  const heard: string[] = [];
  socket.on("message", (data) => heard.push(`${data}`));
  for (const { from, text } of conversation) {
    const [awaited] = /^(0|42\/agent,\["welcome"|43\/agent,\d+\[)/.exec(text) ?? [];
    if (from === "agent") socket.send(text);
    else if (awaited) await until(awaited, () => heard.some((answer) => answer.startsWith(awaited)));
  }
  return heard;
}

test("a release has been recorded", () => {
  expect(versions).toContain("0.1.0");
});

describe.each(versions)("from release %s", (version) => {
  const fixture = (name: string) => join(releasesFolder, version, name);
  const expected: Expected = JSON.parse(readFileSync(fixture("expected.json"), "utf8"));
  const { machine, uploaded, spooled } = expected;

  async function wattsAt(hub: TestHub, samples: [number, number][]) {
    const [from, to] = [samples[0][0], samples.at(-1)[0] + 1].map((second) => new Date(second * 1000).toISOString());
    const { points } = await hub.api.get(
      `/gpus/${machine.gpuId}/series?metric=powerWatts&stepSeconds=1&from=${from}&to=${to}`,
    );
    return points.map(({ t, mean }) => [Date.parse(t) / 1000, mean]);
  }

  // It is always the day of the recording, so nothing ever expires.
  beforeEach(() => setWallClock(Date.parse(expected.recordedAt) / 1000 + 60));
  afterEach(() => void vi.useRealTimers());

  test("the embedded database opens, and moves to PostgreSQL", async () => {
    const dataFolder = unpack(fixture("database.tar.br"));
    const hub = await hubOn({ dataFolder });
    await expectFleet(hub, expected);
    expect(await wattsAt(hub, uploaded)).toEqual(uploaded);
    if (lacksPostgres()) return;
    await hub.stop();
    const { file } = await backUp({ ...options, dataFolder }, join(dataFolder, "moved"));
    await expectFleet(await serverHubFrom(file), expected);
  }, 300_000);

  test.skipIf(lacksPostgres())("the backup restores, and an agent fills it up from the state and spool", async () => {
    const hub = await serverHubFrom(fixture("fleet.backup"));
    await expectFleet(hub, expected);
    expect(await wattsAt(hub, spooled)).toEqual(uploaded);
    const agent = hostOf(hub, { ...machine, state: unpack(fixture("agent.tar.br")) }).start([]);
    onTestFinished(async () => void (await agent.stop()));
    await until("the spool", async () => (await wattsAt(hub, spooled)).length >= spooled.length);
    expect(await wattsAt(hub, spooled)).toEqual(spooled);
  });

  test("the agent's conversation enrols it and stores its samples", async () => {
    const hub = await hubOn();
    const { id } = await hub.api.post("/enrolment-tokens", {});
    const secretHash = hashSecret(expected.enrolmentToken);
    await hub.store.prisma.enrolmentToken.update({ where: { id }, data: { secretHash } });
    const lines = readFileSync(fixture("conversation.jsonl"), "utf8").trim().split("\n");
    const heard = await replay(
      hub,
      lines.map((line) => JSON.parse(line)),
    );
    expect(heard.filter((text) => /"problem"|"ok":false|"refused":\[\{/.test(text))).toEqual([]);
    expect((await hub.api.get("/hosts")).items).toMatchObject([{ name: machine.name }]);
    expect((await hub.api.get("/gpus")).items).toMatchObject([{ id: machine.gpuId, name: "NVIDIA H200" }]);
    expect(await wattsAt(hub, uploaded)).toEqual(uploaded);
  });
});
