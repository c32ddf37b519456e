import { randomUUID } from "node:crypto";
import { cpSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../support/processes";
import { until } from "../support/wait";
import { type Hub, hostOf, nowSecond, reportingHost, startHub, type TestHost } from "./rig";

let hub: Hub;
beforeAll(async () => {
  hub = await startHub();
});
afterAll(cleanUp);

function copyOfState(host: TestHost) {
  return until("a copy of the state", () => {
    const state = scratchFolder();
    cpSync(host.identity.state, state, { recursive: true });
    return state;
  });
}

const idOf = async (host: TestHost) => (await host.record())?.id ?? expect.unreachable();

describe.concurrent("who a host is", () => {
  test("a clone is told so, and with a token and a name of its own it enrols as itself", async () => {
    const original = await reportingHost(hub);
    const copied = { ...original.identity, gpuId: undefined, state: await copyOfState(original) };
    const clone = hostOf(hub, copied).start();
    expect(await clone.closed).toBe(2);
    expect(clone.stderr).toMatch(/^warpwatch: .*state was copied from host-.*--token.*\n$/);

    const renamed = await reportingHost(hub, { ...copied, name: undefined });
    expect(renamed.agent.stderr).toContain(`This is a clone of ${original.identity.name}`);
    expect(await idOf(renamed)).not.toBe(await idOf(original));
    await original.reports();
    expect(original.agent.stderr).not.toContain("Lost the hub");
    const { items } = await hub.api.get("/gpus");
    expect(items.filter(({ id }) => id === original.identity.gpuId)).toMatchObject([{ hostId: await idOf(original) }]);
  });

  test("a reimaged host reclaims its record, and a stranger with its name does not", async () => {
    const host = await reportingHost(hub);
    const [id, history] = [await idOf(host), await host.stored()];
    await host.agent.stop();

    const stranger = hostOf(hub, { name: host.identity.name }).start();
    expect(await stranger.closed).toBe(2);
    expect(stranger.stderr).toMatch(/Another machine is named .*--name/);

    // Only the GPU says that it is the same machine.
    const reimaged = await reportingHost(hub, { name: host.identity.name, gpuId: host.identity.gpuId });
    expect(await idOf(reimaged)).toBe(id);
    expect(await reimaged.stored()).toEqual(expect.arrayContaining(history));
  });

  test("machines that share a home and even a machine id stay apart, and a renamed one keeps its record", async () => {
    const shared = { state: scratchFolder(), machineId: randomUUID() };
    const [one, other] = await Promise.all([reportingHost(hub, shared), reportingHost(hub, shared)]);
    const id = await idOf(one);
    expect(await idOf(other)).not.toBe(id);

    const twin = hostOf(hub, one.identity).start();
    expect(await twin.closed).toBe(2);
    expect(twin.stderr).toMatch(/^warpwatch: Another agent on this machine is using .*\n$/);

    await one.agent.stop();
    const renamed = hostOf(hub, { ...one.identity, name: undefined });
    renamed.start([]);
    await renamed.reports();
    expect(await idOf(renamed)).toBe(id);
  });

  test("a moved GPU takes its history along", async () => {
    const before = await reportingHost(hub);
    await before.agent.stop();
    const history = await before.stored();
    const moved = nowSecond();
    const after = await reportingHost(hub, { gpuId: before.identity.gpuId });
    expect(await after.stored(moved - 900, moved + 1)).toEqual(expect.arrayContaining(history));
    expect(await hub.api.get(`/gpus/${after.identity.gpuId}`)).toMatchObject({ hostId: await idOf(after) });
  });
});
