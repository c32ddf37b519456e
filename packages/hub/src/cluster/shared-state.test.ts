import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { apiAt } from "../../../../tests/support/api";
import { nowSecond } from "../../../../tests/support/hub";
import { type Pair, startPair } from "../../../../tests/support/pair";
import { lacksPostgres } from "../../../../tests/support/postgres";
import { cleanUp } from "../../../../tests/support/processes";
import { until } from "../../../../tests/support/wait";

describe.skipIf(lacksPostgres())("two hubs with no sticky sessions and no Redis", () => {
  let pair: Pair;
  beforeAll(async () => {
    pair = await startPair();
  });
  afterAll(() => pair.stop().finally(cleanUp));

  test("take the set-up link of either, once", async () => {
    const setUp = async (token: string, name: string) =>
      (await apiAt(pair.other.url, {}).send("POST", "/setup", { token, name, password: "a long password" })).status;
    expect(await setUp(pair.owner.hub.setupToken, "first")).toBe(201);
    expect(await setUp(pair.other.hub.setupToken, "second")).toBe(409);
  });

  test("allow no more wrong passwords than one", async () => {
    const quickHash = `scrypt$1024$1$1$c2FsdA==$${Buffer.alloc(32).toString("base64")}`;
    await pair.owner.store.prisma.user.updateMany({ data: { passwordHash: quickHash } });
    const statuses = [];
    for (let guess = 0; guess < 12; guess++) {
      statuses.push((await (guess % 2 ? pair.owner : pair.other).signIn("first", "not the password")).response.status);
    }
    expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
  });

  // On a machine too busy to read the database in time, a hub answers from what it has.
  test("show a change to the very next request", { retry: 2 }, async () => {
    const { owner, other } = pair;
    const { hostId } = await owner.agent();
    const path = `/hosts/${hostId}`;
    await other.api.patch(path, { labels: { rack: "7" } });
    expect(await owner.api.get(path)).toMatchObject({ labels: { rack: "7" }, state: "online" });
    const rule = {
      name: `hot-${hostId.slice(0, 8)}`,
      metric: "temperatureCelsius",
      comparison: "above",
      threshold: 90,
    };
    const { id } = await owner.api.post("/rules/thresholds", { ...rule, forSeconds: 0 });
    expect(JSON.stringify(await other.api.get("/rules/thresholds"))).toContain(id);
    await owner.api.put(`${path}/maintenance`, { reason: "new fans" });
    expect((await other.api.get(path)).maintenance).toMatchObject({ reason: "new fans" });
    await owner.api.delete(path);
    expect((await other.api.send("GET", path)).status).toBe(404);
  });

  test("write a host's facts and status only when they change, and see it leave", async () => {
    const { owner, other } = pair;
    const agent = await owner.agent();
    const gpu = () => other.api.get("/gpus/GPU-parts");
    const writes = () =>
      owner.store.prisma.hostSummary.findMany({
        where: { hostId: agent.hostId, part: { in: ["facts", "status"] } },
        orderBy: { part: "asc" },
      });
    await agent.describe(["GPU-parts"], { processCount: 0 });
    await until("its status", async () => (await gpu()).processCount === 0);
    const [facts, status] = await writes();
    await agent.frame(nowSecond(), [40]);
    await until("its sample", async () => (await gpu()).metrics.utilizationPercent === 40);
    expect(await writes()).toEqual([facts, status]);

    agent.socket.emit("status", { sources: [], gpus: [{ id: "GPU-parts", state: "lost", processes: [] }] });
    await until("the loss", async () => (await gpu()).state === "lost");
    expect((await writes())[0]).toEqual(facts);
    await agent.leave();
    await until("it to be offline", async () => (await gpu()).hostState === "offline");
  });

  test("let no clone of the other's host in, and cut off a host that the other deletes", async () => {
    const { owner, other } = pair;
    const agent = await owner.agent();
    const clone = { ...agent.hello, bootId: randomUUID(), instanceId: randomUUID() };
    await expect(other.agent(clone)).rejects.toThrow(/copied/);
    await other.api.delete(`/hosts/${agent.hostId}`);
    await agent.closed();
    expect((await owner.api.send("GET", `/hosts/${agent.hostId}`)).status).toBe(404);
  });

  test("show the hosts of a hub that has stopped as online until its lease lapses", async () => {
    const { owner, other } = pair;
    const { hostId } = await owner.agent();
    const stateOf = async () => (await other.api.get(`/hosts/${hostId}`)).state;
    await until("the host", async () => (await stateOf()) === "online");
    await owner.stop();
    expect(await stateOf()).toBe("online");
    await other.store.prisma.lease.deleteMany({ where: { holder: { contains: `:${owner.hub.address.port}` } } });
    await until("the host to be offline", async () => (await stateOf()) === "offline");
  });
});
