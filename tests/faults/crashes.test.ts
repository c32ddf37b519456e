import { afterAll, describe, expect, test } from "vitest";
import { childrenOf } from "../support/postgres";
import { cleanUp, freePort, runWarpwatch } from "../support/processes";
import { migratedDataFolder } from "../support/stores";
import { until } from "../support/wait";
import { startProxy } from "./proxy";
import { expectSpoolsStored, hostOf, nowSecond, reportingHost, startHub } from "./rig";

afterAll(cleanUp);

describe.concurrent("every spooled sample arrives once", { timeout: 180_000 }, () => {
  test("when the hub is killed, and when its embedded database is", async () => {
    const hub = await startHub({ data: await migratedDataFolder() });
    const host = await reportingHost(hub);

    const second = await runWarpwatch([
      "serve",
      "--listen",
      `127.0.0.1:${await freePort()}`,
      "--data",
      hub.data,
      "--no-pages",
    ]);
    expect(second).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^warpwatch: Another hub is using .*\n$/),
    });

    const from = nowSecond();
    await hub.kill();
    await host.samples(4);
    await hub.start();
    await host.reports(4, from + 1);

    const [database, ...others] = childrenOf(hub.running.child.pid ?? 0, "embedded");
    expect(others).toEqual([]);
    process.kill(database ?? expect.unreachable(), "SIGKILL");
    await hub.running.printed(/The embedded database stopped/);
    await host.reports();
    await expectSpoolsStored(hub, host);
  });

  test("when the host reboots, and when the hub is away from the start", async () => {
    const hub = await startHub();
    const killedAgent = async () => {
      const link = await startProxy(hub.port);
      const host = await reportingHost(hub, { url: link.url });
      // With the link cut, these seconds are in the journal and nowhere else.
      link.cut();
      await host.samples(4);
      await host.agent.stop("SIGKILL");
      await host.reboot();
      link.heal();
      host.start([]);
      await host.reports();
      const events = await until("the boot", async () => (await host.events()).length > 0 && host.events());
      expect(events.map(({ kind }) => kind)).toEqual(["boot"]);
      return host;
    };
    const awayFromTheStart = async () => {
      const link = await startProxy(hub.port);
      link.cut();
      const host = hostOf(hub, { url: link.url });
      await host.start().printed(/Cannot reach the hub/);
      await host.samples(3);
      await host.agent.stop("SIGKILL");
      await host.reboot();
      host.start();
      await host.samples(3);
      link.heal();
      await host.reports();
      return host;
    };
    await expectSpoolsStored(hub, ...(await Promise.all([killedAgent(), awayFromTheStart()])));
  });
});
