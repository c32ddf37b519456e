import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { deliveredSpool, reportingHost, startHub } from "../faults/rig";
import { startTestHub } from "../support/hub";
import { lacksPostgres, queryAt } from "../support/postgres";
import { cleanUp, runWarpwatch, scratchFolder } from "../support/processes";
import { sharedDatabaseUrl } from "../support/shared-postgres";
import { valuesIn } from "../support/spool";
import { migratedDataFolder } from "../support/stores";
import { usageEvent } from "../support/usage";
import { until } from "../support/wait";

afterAll(cleanUp);

async function succeeding(args: string[], env: Record<string, string> = {}) {
  const { status, stdout, stderr } = await runWarpwatch([...args, "--json"], env);
  expect([status, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

test("the embedded database is backed up and restored under a running hub, and its agent refills the gap", async () => {
  // As if an earlier restore had been killed between its two renames.
  const data = await migratedDataFolder();
  renameSync(join(data, "database"), join(data, "database.restored"));
  mkdirSync(join(data, "database.replaced"));
  const hub = await startHub({ data });
  const host = await reportingHost(hub);
  const file = join(scratchFolder(), "fleet.backup");
  const saved = await succeeding(["backup", file, "--data", hub.data]);
  expect(saved).toEqual({ file, bytes: readFileSync(file).length, createdAt: expect.any(String) });
  await hub.api.post("/wall-links", { name: "after the backup" });
  await host.reports();
  const gap = valuesIn(await deliveredSpool(host), host.identity.gpuId, "powerWatts");
  host.start([]);

  const cut = `${file}.cut`;
  writeFileSync(cut, readFileSync(file).subarray(0, -1));
  const refusal = await runWarpwatch(["restore", cut, "--data", hub.data]);
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringMatching(/is damaged: .*Nothing was changed/) });
  expect((await hub.api.get("/wall-links")).items).toHaveLength(1);

  const { stdout } = await runWarpwatch(["restore", file], { WARPWATCH_DATA: hub.data });
  expect(stdout).toContain(`into the embedded database in ${hub.data}.`);
  const [, replaced] = stdout.match(/is kept in (.+)/);
  expect(readFileSync(replaced).length).toBeGreaterThan(saved.bytes);
  await until("the restored hub", async () => (await hub.api.get("/wall-links")).items.length === 0);
  await host.reports(1);
  const [from = 0] = gap[0] ?? [];
  const [to = 0] = gap.at(-1) ?? [];
  await until("the gap to be filled", async () => (await host.stored(from, to + 1)).length >= new Map(gap).size);
  expect(await host.stored(from, to + 1)).toEqual([...new Map(gap)]);
  expect(readdirSync(hub.data).sort()).toEqual(["backups", "database", expect.stringMatching(/\.old$/), "run"]);
  await host.agent.stop();
  await hub.running.stop();
}, 300_000);

describe.skipIf(lacksPostgres())("on a server", () => {
  test("two hubs go back with the database, and what is sent again counts once", async () => {
    const databaseUrl = `${await sharedDatabaseUrl()}`;
    const env = { DATABASE_URL: databaseUrl, WARPWATCH_DATA: scratchFolder() };
    const [one, other] = [await startTestHub({}, { databaseUrl }), await startTestHub({}, { databaseUrl })];
    const agent = await one.agent();
    const stretch = Math.floor(Date.now() / 300_000) * 300;
    const uploads = [1, 2].map((through) => ({
      blocks: [],
      events: [usageEvent("GPU-1", stretch - 300 * through, "idle")],
      through,
    }));
    await agent.socket.emitWithAck("upload", uploads[0]);
    const file = join(scratchFolder(), "fleet.backup");
    await succeeding(["backup", file], env);
    await agent.socket.emitWithAck("upload", uploads[1]);
    const newcomer = await other.agent();

    const restored = await succeeding(["restore", file, "--discard-replaced"], env);
    expect(restored).toMatchObject({ replaced: null, keptHosts: [newcomer.hello.name] });
    await Promise.all([agent.closed(), newcomer.closed()]);
    const back = await until("the first hub", () => one.agent({ ...agent.hello, enrolmentToken: null }));
    await until("the other hub", () => other.agent({ ...newcomer.hello, enrolmentToken: null }));
    expect(back.heard.welcome).toMatchObject([{ hostId: agent.hostId, storedThrough: 1 }]);
    for (const upload of uploads) await back.socket.emitWithAck("upload", upload);
    await Promise.all([one.stop(), other.stop()]);
    const total = "SELECT sum(gpu_seconds) FROM usage_sums WHERE span_seconds = 3600";
    expect(await queryAt(databaseUrl, total)).toEqual([{ sum: 600 }]);
  });
});
