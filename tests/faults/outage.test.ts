import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { cleanUp } from "../support/processes";
import { valuesIn } from "../support/spool";
import { until } from "../support/wait";
import { startProxy } from "./proxy";
import { expectSpoolsStored, nowSecond, reportingHost, startHub } from "./rig";

const OUTAGE_SECONDS = 120;
const FILL_SECONDS = 15;

afterAll(cleanUp);

test.concurrent("a two-minute outage is filled within 15 s of the link's return", { timeout: 300_000 }, async () => {
  const hub = await startHub();
  const outage = async (kind: "cut" | "blackHole") => {
    const link = await startProxy(hub.port);
    const host = await reportingHost(hub, { url: link.url });
    link[kind]();
    const from = nowSecond() + 2;
    await host.agent.printed(/Lost the hub/);
    await until("the host to be offline", async () => (await host.record())?.state === "offline");
    await sleep((from + OUTAGE_SECONDS - nowSecond()) * 1000);
    const to = nowSecond() - 2;
    const missed = valuesIn(await host.spooled(), host.identity.gpuId, "powerWatts").filter(
      ([second]) => second >= from && second < to,
    );
    expect(missed.length).toBeGreaterThan(0.9 * OUTAGE_SECONDS);
    expect(await host.stored(from)).toEqual([]);

    link.heal();
    await until(
      `the gap after a ${kind}`,
      async () => (await host.stored(from, to)).length >= missed.length,
      FILL_SECONDS,
    );
    expect(await host.stored(from, to)).toEqual(missed);
    expect(host.agent.stderr.match(/Cannot reach the hub/g)).toHaveLength(1);
    return host;
  };
  const hosts = await Promise.all([outage("cut"), outage("blackHole")]);
  await expectSpoolsStored(hub, ...hosts);
});

test.concurrent("an agent that is left alone delivers each finished minute", { timeout: 300_000 }, async () => {
  const hub = await startHub();
  const host = await reportingHost(hub);
  const minute = 60 * Math.floor(nowSecond() / 60);
  await sleep((minute + 124 - nowSecond()) * 1000);
  // Killed in this order, neither has the chance to save anything more.
  await hub.kill();
  await host.agent.stop("SIGKILL");
  await hub.start();
  const spooled = valuesIn(await host.spooled(), host.identity.gpuId, "powerWatts");
  expect(await host.stored(minute - 120, minute + 60)).toEqual(spooled.filter(([second]) => second < minute + 60));
});
