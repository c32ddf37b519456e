import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { nowSecond, startTestHub, type TestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";
import { writeCursor } from "../http/paging";

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(async () => {
  await hub.stop();
  await cleanUp();
});

const START = nowSecond() - 600;
type Told = [second: number, kind: string, gpuId?: string, data?: object];

async function host(name: string) {
  const agent = await hub.agent({ name });
  const tell = async (...told: Told[]) => {
    const events = told.map(([at, kind, gpuId = null, data = {}]) => ({
      sequence: at,
      second: START + at,
      kind,
      gpuId,
      data,
    }));
    expect(await agent.socket.emitWithAck("upload", { blocks: [], events, through: 1 })).toEqual({
      ok: true,
      refused: [],
    });
  };
  return { ...agent, tell };
}

/** Oldest first, read two at a time. */
async function listed(path: string, query = "") {
  const lines = [];
  for (let cursor = ""; cursor !== null; ) {
    const { items, next } = await hub.api.get(`${path}/events?limit=2&cursor=${cursor}${query}`);
    for (const { t, kind, hostName, data } of items) {
      lines.unshift(
        `${Date.parse(t) / 1000 - START} ${hostName} ${kind}${data.fromHost ? ` from ${data.fromHost}` : ""}`,
      );
    }
    cursor = next;
  }
  return lines;
}

test.each(["old", "new"])(
  "a move is told once, on both hosts and the GPU, when the %s host uploads first",
  async (first) => {
    const [from, to, gpu] = [await host(`${first}-a`), await host(`${first}-b`), `GPU-${randomUUID()}`];
    const uploads = [
      () =>
        from.tell(
          [1, "gpu-seen", gpu],
          [2, "boot"],
          [3, "fact-changed", "GPU-other"],
          [30, "boot"],
          [31, "gpu-removed", gpu],
        ),
      () => to.tell([4, "boot"], [20, "gpu-added", gpu], [40, "fact-changed"], [41, "fact-changed", gpu]),
    ];
    if (first === "new") uploads.reverse();
    for (const upload of [...uploads, ...uploads]) await upload();
    const [a, b] = [from.hello.name, to.hello.name];
    const move = `20 ${b} gpu-moved from ${a}`;
    expect(await listed(`/gpus/${gpu}`)).toEqual([`2 ${a} boot`, move, `40 ${b} fact-changed`, `41 ${b} fact-changed`]);
    expect(await listed(`/hosts/${from.hostId}`)).toEqual([`2 ${a} boot`, `3 ${a} fact-changed`, move, `30 ${a} boot`]);
    expect(await listed(`/hosts/${to.hostId}`, "&kinds=gpu-added,gpu-moved")).toEqual([move]);
    expect(await listed(`/hosts/${to.hostId}`, "&kinds=gpu-added")).toEqual([]);
    expect((await listed("")).filter((line) => line.includes(first))).toHaveLength(7);
  },
);

test("a UUID that a running host still has is not moved, until that host loses it", async () => {
  const [from, to, gpu] = [await host("running"), await host("newcomer"), `GPU-${randomUUID()}`];
  await from.tell([1, "gpu-seen", gpu]);
  await to.tell([20, "gpu-seen", gpu]);
  expect(await listed(`/gpus/${gpu}`)).toEqual([]);
  await from.tell([10, "gpu-state", gpu, { state: "lost" }]);
  expect(await listed(`/gpus/${gpu}`)).toEqual(["10 running gpu-state", "20 newcomer gpu-moved from running"]);
});

test("a GPU out of a dead host has moved, also once that host is deleted", async () => {
  const [from, to, gpu] = [await host("dead"), await host("heir"), `GPU-${randomUUID()}`];
  await from.tell([1, "gpu-seen", gpu]);
  await from.leave();
  await to.tell([20, "gpu-added", gpu]);
  expect(await listed(`/gpus/${gpu}`)).toEqual(["20 heir gpu-moved from dead"]);
  await hub.api.delete(`/hosts/${from.hostId}`);
  await to.tell([30, "gpu-removed", gpu], [40, "boot"]);
  expect(await listed(`/gpus/${gpu}`)).toEqual(["20 heir gpu-moved from a deleted host", "30 heir gpu-removed"]);
});

test("a GPU that has only just been described has its host's events, and an unknown one is not found", async () => {
  const fresh = await host("fresh");
  await fresh.describe(["GPU-fresh"]);
  await fresh.tell([1, "boot"]);
  expect(await listed("/gpus/GPU-fresh")).toEqual(["1 fresh boot"]);
  expect((await hub.api.send("GET", "/gpus/GPU-none/events")).status).toBe(404);
});

test("a cursor from before any event is refused", async () => {
  const cursor = writeCursor(["0000-01-01T00:00:00Z", "host", "spool", 1]);
  expect((await hub.api.send("GET", `/events?cursor=${cursor}`)).status).toBe(400);
});
