import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { hostOf, startHub, type TestHost } from "./rig";

let hub: Awaited<ReturnType<typeof startHub>>;
beforeAll(async () => {
  hub = await startHub();
});
afterAll(cleanUp);

const logged = (second: number, xid: number) =>
  `4,${second},${second}000000,-;NVRM: Xid (PCI:0000:00:06): ${xid}, pid=42, name=train`;

/** Waits for an Xid's alert, and gives the evidence of all the host's Xid and memory alerts. */
const alertedThrough = (host: TestHost, last: number) =>
  until(`the alert for Xid ${last}`, async () => {
    const { items } = await hub.api.get(`/alerts?hostId=${(await host.record())?.id}`);
    const evidence = items.filter(({ check }) => /xid|memory/.test(check)).map((alert) => alert.evidence);
    return evidence.some(({ code }) => code === last) && evidence.sort((a, b) => a.code - b.code);
  });

/** Waits for an Xid to be spooled, and gives all that are, oldest first. */
const spooledThrough = (host: TestHost, last: number) =>
  until(`Xid ${last}`, async () => {
    const xids = (await host.spooled()).flatMap(({ events }) => events).filter(({ kind }) => kind === "xid");
    return xids.some(({ data }) => data.xid === last) && xids.map(({ data }) => data.xid);
  });

test.concurrent("an Xid that both NVML and the kernel log report counts once, and not again after a restart", async () => {
  const host = hostOf(hub);
  host.write("dev/kmsg", logged(1, 13));
  host.start();
  await spooledThrough(host, 13);
  host.gpu.changeGpu(0, { xids: [31] });
  host.write("dev/kmsg", [logged(1, 13), logged(2, 31)].join("\n"));
  await spooledThrough(host, 31);
  await host.agent.stop();

  host.write("dev/kmsg", [logged(1, 13), logged(2, 31), logged(3, 79)].join("\n"));
  host.start();
  expect(await spooledThrough(host, 79)).toEqual([13, 31, 79]);
  const event = await until("the hub to have it", async () =>
    (await host.events()).find(({ data }) => data.xid === 79),
  );
  expect(event).toMatchObject({ kind: "xid", gpuId: host.identity.gpuId, data: { pid: 42, uptimeSeconds: 3 } });
  expect(await alertedThrough(host, 79)).toMatchObject([13, 31, 79].map((code) => ({ code, count: 1 })));
});

test.concurrent("without the kernel log, Xids come from NVML, and stand through a restart but not a reboot", async () => {
  const host = hostOf(hub, { env: { WARPWATCH_EXEMPT: "memory-errors" } });
  host.gpu.changeGpu(0, { uncorrectedErrors: [1, 1] });
  host.start();
  await host.reports(2);
  host.gpu.changeGpu(0, { xids: [48, 63] });
  expect(await spooledThrough(host, 63)).toEqual([48, 63]);
  expect(await alertedThrough(host, 48)).toMatchObject([{ code: 48 }]);
  await host.agent.stop();

  const standingInNextAgent = async () => {
    await host.start().printed(/Reporting to/);
    await host.agent.stop();
    const { health } = JSON.parse(readFileSync(join(host.spoolPath(), "../agent.json"), "utf8"));
    return health.errors.standing.map(({ code }) => code);
  };
  expect(await standingInNextAgent()).toEqual([48, 63]);
  await host.reboot();
  expect(await standingInNextAgent()).toEqual([]);
});
