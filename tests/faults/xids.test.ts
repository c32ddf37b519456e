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
  await host.reports(1);
  await host.agent.stop();
  const event = await until("the hub to have it", async () =>
    (await host.events()).find(({ data }) => data.xid === 79),
  );
  expect(event).toMatchObject({ kind: "xid", gpuId: host.identity.gpuId, data: { pid: 42, uptimeSeconds: 3 } });
});

test.concurrent("without the kernel log, Xids come from NVML", async () => {
  const host = hostOf(hub);
  host.start();
  await host.reports(2);
  host.gpu.changeGpu(0, { xids: [48, 63] });
  expect(await spooledThrough(host, 63)).toEqual([48, 63]);
});
