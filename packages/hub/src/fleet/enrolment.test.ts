import { randomUUID } from "node:crypto";
import { minuteOf } from "@warpwatch/model";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { ADMIN_TOKEN } from "../../../../tests/support/api";
import { nowSecond, startTestHub, type TestHub } from "../../../../tests/support/hub";
import { cleanUp } from "../../../../tests/support/processes";
import { HistoryService } from "../history";

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop().finally(cleanUp));

const newToken = async (body = {}) => (await hub.api.post("/enrolment-tokens", body)).token;
const restarted = (hello: object, changes = {}) => ({
  ...hello,
  enrolmentToken: null,
  instanceId: randomUUID(),
  ...changes,
});

describe("enrolment", () => {
  test("trades a token for a host that comes back by its secret alone, with the token's labels", async () => {
    const { id, token } = await hub.api.post("/enrolment-tokens", { labels: { site: "lab" }, maxUses: 1 });
    const first = await hub.agent({ enrolmentToken: token, labels: { rack: "4", site: "claimed" } });
    await first.leave();
    await hub.api.delete(`/enrolment-tokens/${id}`);
    expect((await hub.agent(restarted(first.hello))).hostId).toBe(first.hostId);
    expect(await hub.api.get(`/hosts/${first.hostId}`)).toMatchObject({
      state: "online",
      labels: { rack: "4", site: "lab" },
      enrolmentTokenId: id,
    });
  });

  test("says why a token is no good", async () => {
    const expired = await hub.api.post("/enrolment-tokens", {});
    await hub.store.prisma.enrolmentToken.update({ where: { id: expired.id }, data: { expiresAt: new Date(0) } });
    await expect(hub.agent({ enrolmentToken: expired.token })).rejects.toThrow(/expired at 1970/);
    await expect(hub.agent({ enrolmentToken: "wrong" })).rejects.toMatchObject({ code: "bad-token", retry: false });
    await expect(hub.agent({ enrolmentToken: ADMIN_TOKEN })).rejects.toMatchObject({ code: "bad-token" });
    const apiToken = await hub.api.post("/api-tokens", { name: "mixed up" });
    await expect(hub.agent({ enrolmentToken: apiToken.token })).rejects.toThrow(/is an API token/);
    await expect(hub.agent({ enrolmentToken: null })).rejects.toMatchObject({ code: "unknown-secret" });
  });

  test("hosts that enrol together cannot exceed a token's uses", async () => {
    const enrolmentToken = await newToken({ maxUses: 2 });
    const results = await Promise.allSettled(Array.from({ length: 6 }, () => hub.agent({ enrolmentToken })));
    expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
    for (const result of results) if (result.status === "rejected") expect(result.reason.message).toMatch(/used up/);
  });

  test("labels edited on the hub outlast a restart, and the agent's own changes still apply", async () => {
    const agent = await hub.agent({ labels: { rack: "1", team: "a", old: "x" } });
    await hub.api.patch(`/hosts/${agent.hostId}`, { labels: { rack: "edited", team: "a", old: "x", extra: "y" } });
    await agent.leave();
    await hub.agent(restarted(agent.hello, { labels: { rack: "1", team: "b" } }));
    expect((await hub.api.get(`/hosts/${agent.hostId}`)).labels).toEqual({ rack: "edited", team: "b", extra: "y" });
  });

  test("labels that look like a filter or a date do not keep a host from coming back", async () => {
    const labels = { equals: "é😀", path: '"\\', constructor: "2026-01-01T00:00:00Z", toJSON: "", 1: "1.0" };
    const agent = await hub.agent({ labels });
    await agent.leave();
    await hub.agent(restarted(agent.hello));
    expect((await hub.api.get(`/hosts/${agent.hostId}`)).labels).toEqual(labels);
  });

  test("names the field of a bad hello, ignores unknown ones, and turns away a newer protocol", async () => {
    await expect(hub.agent({ name: "a\nb" })).rejects.toMatchObject({
      code: "invalid",
      message: expect.stringMatching(/^name: /),
    });
    await expect(hub.agent({ protocol: 2 })).rejects.toMatchObject({ code: "protocol" });
    await expect(hub.agent({ protocol: { toString: 1 } })).rejects.toMatchObject({ code: "invalid" });
    expect((await hub.agent({ fromTheFuture: true })).socket.connected).toBe(true);
  });
});

describe("identity", () => {
  test("a second live agent with the same secret is a clone, and the first is undisturbed", async () => {
    const original = await hub.agent();
    await expect(hub.agent(restarted(original.hello, { bootId: randomUUID() }))).rejects.toMatchObject({
      code: "clone",
    });
    expect(await original.settled()).toBeGreaterThan(0);
  });

  test("a copy on another machine is a clone even while the original is off", async () => {
    const original = await hub.agent();
    await original.leave();
    const copy = restarted(original.hello, { name: "the-copy", hardware: [randomUUID()] });
    await expect(hub.agent(copy)).rejects.toMatchObject({ code: "clone" });
  });

  test("a host that restarts behind a dead socket is no clone", async () => {
    const before = await hub.agent();
    before.socket.off("alive");
    const after = await hub.agent(restarted(before.hello, { bootId: randomUUID() }));
    await before.closed();
    expect(await hub.api.get(`/hosts/${after.hostId}`)).toMatchObject({ id: before.hostId, state: "online" });
  });

  test("a reimaged host reclaims its record with a token, its name and its hardware, and not without", async () => {
    const before = await hub.agent();
    const { name, hardware } = before.hello;
    await expect(hub.agent({ name, hardware })).rejects.toMatchObject({ code: "name-taken" });
    await before.leave();
    await expect(hub.agent({ name })).rejects.toMatchObject({ code: "name-taken" });
    await expect(hub.agent({ name, hardware, enrolmentToken: "wrong" })).rejects.toMatchObject({ code: "bad-token" });
    expect((await hub.agent({ name, hardware: [...hardware, "a-new-gpu"] })).hostId).toBe(before.hostId);
    await expect(hub.agent(restarted(before.hello))).rejects.toMatchObject({ code: "unknown-secret" });
  });

  test("a moved GPU is listed once, in its new host, with its history joined to the second", async () => {
    const gpuId = `GPU-${randomUUID()}`;
    const second = (minuteOf(nowSecond()) - 5) * 60;
    const [from, to] = [await hub.agent(), await hub.agent()];
    await from.describe([gpuId]);
    await from.upload(gpuId, second, 10);
    await from.leave();
    await to.describe([gpuId]);
    await to.upload(gpuId, second + 20, 20);
    await to.upload(gpuId, second, 99);
    expect((await hub.api.get("/gpus")).items.filter(({ id }) => id === gpuId)).toMatchObject([{ hostId: to.hostId }]);
    expect(await hub.utilisations(gpuId)).toEqual([
      [second, 10],
      [second + 20, 20],
    ]);
  });

  test("claiming another host's GPU changes neither that GPU's values nor its history", async () => {
    const gpuId = `GPU-${randomUUID()}`;
    const second = nowSecond() - 5;
    const [owner, claimant] = [await hub.agent(), await hub.agent()];
    for (const [agent, value] of [
      [owner, 10],
      [claimant, 99],
    ] as const) {
      await agent.describe([gpuId]);
      await agent.upload(gpuId, second - 200, value);
      await agent.frame(second, [value]);
    }
    expect(await hub.api.get(`/gpus/${gpuId}`)).toMatchObject({
      hostId: owner.hostId,
      metrics: { utilizationPercent: 10 },
    });
    expect(await hub.utilisations(gpuId)).toEqual([
      [second - 200, 10],
      [second, 10],
    ]);
  });
});

describe("a host", () => {
  test("that is retired is cut off and leaves the lists, keeps its history, and can be restored", async () => {
    const agent = await hub.agent();
    const gpuId = `GPU-${randomUUID()}`;
    await agent.describe([gpuId]);
    await agent.upload(gpuId, nowSecond() - 200, 7);
    await hub.api.patch(`/hosts/${agent.hostId}`, { retired: true });
    await agent.closed();
    expect(agent.heard.refused).toMatchObject([{ code: "retired" }]);
    await expect(hub.agent(restarted(agent.hello))).rejects.toMatchObject({ code: "retired" });
    expect(JSON.stringify([await hub.api.get("/hosts"), await hub.api.get("/gpus")])).not.toContain(agent.hostId);
    expect((await hub.api.get("/hosts?retired=true")).items).toMatchObject([{ id: agent.hostId }]);
    expect(await hub.utilisations(gpuId)).toHaveLength(1);

    const successor = await hub.agent({ name: agent.hello.name });
    expect((await hub.api.send("PATCH", `/hosts/${agent.hostId}`, { retired: false })).status).toBe(409);
    await hub.api.delete(`/hosts/${successor.hostId}`);
    await hub.api.patch(`/hosts/${agent.hostId}`, { retired: false });
    expect((await hub.agent(restarted(agent.hello))).hostId).toBe(agent.hostId);
  });

  test("that is deleted is cut off, and its history goes with it", async () => {
    const agent = await hub.agent();
    const gpuId = `GPU-${randomUUID()}`;
    await agent.describe([gpuId]);
    await agent.upload(gpuId, nowSecond() - 200, 7);
    await agent.frame(nowSecond(), [8]);
    await hub.api.delete(`/hosts/${agent.hostId}`);
    await agent.closed();
    expect(agent.heard.refused).toMatchObject([{ code: "unknown-secret" }]);
    await expect(hub.utilisations(gpuId)).rejects.toThrow("404");
    await expect(hub.api.get(`/hosts/${agent.hostId}`)).rejects.toThrow("404");
  });
});

describe("a change made while an agent is being let in", () => {
  /** Runs `meanwhile` after the next agent's host is recorded, and before it is welcomed. */
  const beforeWelcome = (meanwhile: (hostId: string) => Promise<unknown>) =>
    vi
      .spyOn(HistoryService.prototype, "storedThrough")
      .mockImplementationOnce((hostId) => meanwhile(hostId).then(() => null));

  test.each([
    ["deleting", "DELETE", undefined, "unknown-secret"],
    ["retiring", "PATCH", { retired: true }, "retired"],
  ])("holds: %s", async (_, method, body, code) => {
    const agent = await hub.agent();
    await agent.leave();
    beforeWelcome((hostId) => hub.api.send(method, `/hosts/${hostId}`, body));
    const { heard, closed } = await hub.connect("/agent", restarted(agent.hello));
    await closed();
    expect(heard).toMatchObject({ welcome: [], refused: [{ code }] });
    expect(JSON.stringify(await hub.api.get("/hosts"))).not.toContain(agent.hostId);
  });

  test("finds a new host listed, even if its agent never gets as far as the welcome", async () => {
    beforeWelcome(() => Promise.reject(Object.assign(new Error("the database went away"), { code: "ECONNRESET" })));
    await expect(hub.agent({ name: "half-enrolled" })).rejects.toMatchObject({ code: "unavailable" });
    expect((await hub.api.get("/hosts")).items).toContainEqual(expect.objectContaining({ name: "half-enrolled" }));
  });

  test("holds: a label set while the hub waits for the host's dead socket", async () => {
    const before = await hub.agent();
    before.socket.off("alive").once("alive", () => hub.api.patch(`/hosts/${before.hostId}`, { labels: { rack: "7" } }));
    await hub.agent(restarted(before.hello));
    expect((await hub.api.get(`/hosts/${before.hostId}`)).labels).toEqual({ rack: "7" });
  });
});
