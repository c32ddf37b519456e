import { afterAll, expect, test } from "vitest";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { hostOf, nowSecond, reportingHost, startHub, type TestHost } from "./rig";

afterAll(cleanUp);

/** A host stamps a moment with a second that began up to 2.5 s before it. */
const STAMP_LAG_SECONDS = 3;

const told = async (host: TestHost) =>
  (await host.events()).map(({ kind, data }) => (kind === "fact-changed" ? `${data.fact} ${data.after}` : kind)).sort();

/** An agent sends its open minute when it stops and when it connects. */
const expectTold = (host: TestHost, expected: string[]) =>
  until(`${expected.length} events`, async () => {
    await host.agent.stop();
    if ((await told(host)).length >= expected.length) return true;
    host.start();
    await host.reports(2);
  }).then(async () => expect(await told(host)).toEqual(expected));

test("changes are told once and at their time, through kills, an outage, a reinstall and a move", async () => {
  const hub = await startHub();
  const host = await reportingHost(hub);
  await host.agent.stop();
  expect(await told(host)).toEqual([]);

  await hub.kill();
  host.gpu.change({ driverVersion: "590.1" });
  host.gpu.changeGpu(0, { powerLimitMilliwatts: 500_000 });
  await host.reboot();
  host.start();
  await until("the changes to be spooled", async () =>
    JSON.stringify(await host.spooled()).includes("powerLimitWatts"),
  );
  await host.agent.stop("SIGKILL");
  const changedBy = nowSecond();
  await hub.start();
  host.start();
  await host.reports(2);
  const upgrade = ["boot", "driverVersion 590.1", "powerLimitWatts 500"];
  await expectTold(host, upgrade);
  const limit = (await host.events()).find(({ gpuId }) => gpuId === host.identity.gpuId);
  expect(limit?.data).toEqual({ fact: "powerLimitWatts", label: "Power limit", before: 700, after: 500 });
  expect(Date.parse(limit?.t ?? "") / 1000).toBeLessThanOrEqual(changedBy + 1);

  const reinstalled = hostOf(hub, { ...host.identity, state: undefined, machineId: undefined });
  reinstalled.gpu.change({ driverVersion: "590.1" });
  reinstalled.start();
  await reinstalled.reports(2);
  await expectTold(reinstalled, [...upgrade, "powerLimitWatts 700"]);

  await until("the host to be offline", async () => (await host.record())?.state === "offline");
  const lastToldAt = Date.parse((await host.events())[0]?.t ?? "") / 1000;
  await until("a time that any host stamps as later", () => nowSecond() >= lastToldAt + STAMP_LAG_SECONDS);
  const heir = await reportingHost(hub, { gpuId: host.identity.gpuId });
  await expectTold(heir, ["gpu-moved"]);
  expect((await host.events())[0]?.data).toMatchObject({ fromHost: host.identity.name, toHost: heir.identity.name });
}, 180_000);
