import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { nowSecond, startTestHub, type TestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";
import { until } from "../../../../tests/support/wait";

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop().finally(cleanUp));

async function reportingAgent(hello = {}) {
  const agent = await hub.agent(hello);
  const gpuId = `GPU-${randomUUID()}`;
  await agent.describe([gpuId]);
  return { ...agent, gpuId, gpu: () => hub.api.get(`/gpus/${gpuId}`) };
}

describe("live frames", () => {
  test("join the stored blocks with no seam, and a gap stays a gap", async () => {
    const agent = await reportingAgent();
    const now = nowSecond();
    await agent.upload(agent.gpuId, now - 4, 1);
    await agent.upload(agent.gpuId, now - 3, 2);
    await agent.frame(now - 3, [2]);
    await agent.frame(now - 2, [null]);
    await agent.frame(now - 1, [0]);
    expect(await hub.utilisations(agent.gpuId)).toEqual([
      [now - 4, 1],
      [now - 3, 2],
      [now - 1, 0],
    ]);
  });

  test("are stored when the agent vanishes, also those of a minute that it had begun to upload", async () => {
    const agent = await reportingAgent();
    const now = nowSecond();
    await agent.upload(agent.gpuId, now - 3, 41, 1);
    await agent.frame(now - 2, [42]);
    await agent.leave();
    // A new connection has empty windows, and the old one's go once they are stored.
    await hub.agent({ ...agent.hello, instanceId: randomUUID() });
    await until("the host's own series, which only its frame had", () =>
      hub.store.prisma.series.count({ where: { hostId: agent.hostId, gpuId: "" } }),
    );
    expect(await hub.utilisations(agent.gpuId)).toEqual([
      [now - 3, 41],
      [now - 2, 42],
    ]);
  });

  test("never run backwards or ahead of the hub", async () => {
    const agent = await reportingAgent();
    const now = nowSecond();
    for (const [second, value] of [
      [now - 1, 1],
      [now - 1, 2],
      [now - 2, 3],
      [now + 3600, 4],
      [now, 5],
    ]) {
      await agent.frame(second, [value]);
    }
    expect(await hub.utilisations(agent.gpuId)).toEqual([
      [now - 1, 1],
      [now, 5],
    ]);
    expect(agent.heard.problem).toEqual(["frame: is ahead of the hub's clock"]);
  });

  test("leave no stale value on a GPU that stops answering", async () => {
    const agent = await reportingAgent();
    await agent.frame(nowSecond() - 1, [80]);
    expect(await agent.gpu()).toMatchObject({ metrics: { utilizationPercent: 80, fanPercent: null } });
    await agent.frame(nowSecond(), [null]);
    expect(await agent.gpu()).toMatchObject({ metrics: { utilizationPercent: null }, sampledAt: null });
  });

  test("from another release are read by metric number and scale", async () => {
    const scale = (exponent: number) => ({ base: 10, exponent });
    const gpu = [
      { number: 999, scale: scale(0) },
      { number: 7, scale: scale(-3) },
      { number: 1, scale: scale(0) },
    ];
    const agent = await reportingAgent({ layouts: { host: [], gpu } });
    agent.socket.emit("frame", [nowSecond(), 1, [], [[5, 86_184, 1980]], "a later addition"]);
    await agent.settled();
    expect((await agent.gpu()).metrics).toMatchObject({ powerWatts: 86.2, utilizationPercent: null });
  });
});

describe("a misbehaving agent", () => {
  test("is told what was malformed, and stays connected", async () => {
    const agent = await reportingAgent();
    agent.socket.emit("facts", { revision: 2, host: {}, gpus: [] });
    agent.socket.emit("status", "nonsense");
    agent.socket.emit("frame", [nowSecond(), 1, ["text"], []]);
    agent.socket.emit("frame", [nowSecond(), 1, [], [[], []]]);
    agent.socket.emit("upload", {});
    const answer = await agent.socket.emitWithAck("upload", { blocks: "many" });
    expect(answer).toMatchObject({ ok: false, retry: false, error: expect.stringContaining("blocks") });
    expect(agent.heard.problem).toEqual(
      [/^facts: host.hostname/, /^status: /, /^frame: must be/, /^frame: must follow/, /^upload: needs/].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    );
  });

  test("cannot bring the hub down with any JSON at all", async () => {
    const agent = await reportingAgent();
    const events = fc.constantFrom("facts", "status", "frame", "upload", "clock", "error", "unknown");
    for (const [event, message] of fc.sample(fc.tuple(events, fc.jsonValue()), 200))
      agent.socket.emit(event, message, () => {});
    await agent.frame(nowSecond(), [5]);
    expect((await agent.gpu()).metrics.utilizationPercent).toBe(5);
  });

  test("has a bad block refused and counted", async () => {
    const agent = await reportingAgent();
    const answer = await agent.upload(agent.gpuId, nowSecond() + 7200, 5);
    expect(answer).toMatchObject({ ok: true, refused: [{ what: "block", index: 0 }] });
    expect((await hub.api.get(`/hosts/${agent.hostId}`)).refusedCount).toBe(1);
  });

  test.each([
    ["too large a message", (socket) => socket.emit("status", "x".repeat(1_200_000)), /at most 1000000 bytes/],
    ["a flood", (socket) => Array.from({ length: 2000 }, () => socket.emit("frame", [])), /messages a second/],
  ])("is cut off for %s, with the reason, and nobody else is", async (_, misbehave, reason) => {
    const [offender, bystander] = [await reportingAgent(), await reportingAgent()];
    misbehave(offender.socket);
    await offender.closed();
    expect(offender.heard.refused[0]).toMatchObject({ code: "invalid", message: expect.stringMatching(reason) });
    await bystander.frame(nowSecond(), [9]);
    expect((await bystander.gpu()).metrics.utilizationPercent).toBe(9);
  });

  test("has its text cleaned, not refused", async () => {
    const agent = await reportingAgent();
    const command = `'; DROP TABLE hosts; --\0\u001b[2J\ud800${"x".repeat(5000)}`;
    await agent.describe([agent.gpuId], { processes: [{ pid: 1, command }] });
    const [process] = (await agent.gpu()).processes;
    expect(process.command).toMatch(/^'; DROP TABLE hosts; --\ufffd\ufffd\[2J\ufffdx+…$/);
    await agent.leave();
    await until("its summary to be stored", async () => {
      const stored = await hub.store.prisma.hostSummary.findMany({ where: { hostId: agent.hostId } });
      return stored.some(({ value }) => value.includes("DROP TABLE"));
    });
  });
});

test("a host's events come newest first, a page at a time, and once each", async () => {
  const agent = await reportingAgent();
  const events = [1, 2, 3].map((sequence) => ({
    sequence,
    second: nowSecond() - 60,
    kind: "boot",
    data: { sequence },
  }));
  for (const _ of ["sent", "sent again"]) await agent.socket.emitWithAck("upload", { blocks: [], events, through: 3 });
  const first = await hub.api.get(`/hosts/${agent.hostId}/events?limit=2`);
  const rest = await hub.api.get(`/hosts/${agent.hostId}/events?limit=2&cursor=${first.next}`);
  expect([...first.items, ...rest.items].map(({ data }) => data.sequence)).toEqual([3, 2, 1]);
  expect(rest.next).toBeNull();
});
