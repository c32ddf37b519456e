import { readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { disturber } from "./disturber";
import { startProxy } from "./proxy";
import { expectSpoolsStored, type Hub, nowSecond, reportingHost, startHub } from "./rig";

afterAll(cleanUp);

async function tornWrite(hub: Hub) {
  const link = await startProxy(hub.port);
  const host = await reportingHost(hub, { url: link.url });
  link.cut();
  await host.samples(4);
  await host.agent.stop("SIGKILL");
  const journals = readdirSync(host.spoolPath()).filter((name) => name.endsWith(".journal"));
  const journal = join(host.spoolPath(), journals.at(-1) ?? "");
  truncateSync(journal, statSync(journal).size - 40);
  link.heal();
  await host.start([]).printed(/Dropped 1 s of samples/);
  await host.reports();
  await host.agent.stop();
  host.start([]);
  const events = await until("the drop's event", async () => (await host.events()).length > 0 && host.events());
  expect(events).toMatchObject([{ kind: "spool-dropped", data: { seconds: 1, cause: "damaged" } }]);
  return host;
}

async function fullDisk(hub: Hub) {
  const disk = disturber();
  const link = await startProxy(hub.port);
  const host = await reportingHost(hub, { url: link.url, env: disk.env });
  disk.fillDisk(true);
  await host.agent.printed(/Cannot write the spool .*ENOSPC/);
  await host.reports();

  // These seconds are in neither the spool's files nor a live frame.
  link.cut();
  const from = nowSecond() + 2;
  await until("a few seconds without the hub", () => nowSecond() > from + 4);
  const to = nowSecond() - 1;
  link.heal();
  await until("the seconds held in memory", async () => (await host.stored(from, to)).length >= 3);
  expect(host.agent.stderr.match(/Cannot write the spool/g)).toHaveLength(1);

  await host.agent.stop();
  await host.start([]).printed(/Reporting to/);
  await host.reports();
  disk.fillDisk(false);
  await host.reports(2);
  expect(await host.agent.stop()).toBe(0);
  expect(host.agent.stderr).toContain("The spool can be written again.");
}

test("the agent survives a torn write and a full disk", { timeout: 180_000 }, async () => {
  const hub = await startHub();
  const [torn] = await Promise.all([tornWrite(hub), fullDisk(hub)]);
  await expectSpoolsStored(hub, torn);
});
