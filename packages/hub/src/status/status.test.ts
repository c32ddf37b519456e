import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import {
  emptyBlock,
  encodeBlock,
  gpuMetrics,
  hubStatusSchema,
  layoutOf,
  limits,
  minuteOf,
  setRow,
  toRow,
  VERSION,
} from "@warpwatch/model";
import { dailyBackupPath } from "@warpwatch/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { nowSecond, startTestHub } from "../../../../tests/support/hub";
import { lacksPostgres } from "../../../../tests/support/postgres";
import { sharedDatabaseUrl } from "../../../../tests/support/shared-postgres";
import { until } from "../../../../tests/support/wait";
import { createLog } from "../log";
import { agentVersionsOf } from "./hosts";
import { SampleMeter } from "./sample-meter";

const HOUR_MS = 3_600_000;

async function start(...args: Parameters<typeof startTestHub>) {
  const hub = await startTestHub(...args);
  onTestFinished(hub.stop);
  return { ...hub, status: async () => hubStatusSchema.parse(await hub.api.get("/status")) };
}

function uploadOf(second: number, through: number | null) {
  const block = emptyBlock(minuteOf(second), layoutOf(gpuMetrics));
  setRow(block, second, toRow(gpuMetrics, { utilizationPercent: 50 }));
  return {
    blocks: [{ gpuId: "GPU-a", data: Buffer.from(encodeBlock(block)).toString("base64") }],
    events: [],
    through,
  };
}

/** The URL of a server that hangs up on everyone. */
async function brokenRedis() {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `redis://127.0.0.1:${server.address().port}`;
}

test.skipIf(lacksPostgres())(
  "a hub's status covers another's agents and Redis, and follows a host that moves",
  async () => {
    const databaseUrl = await sharedDatabaseUrl();
    const one = await start({}, { databaseUrl });
    expect(await one.status()).toMatchObject({
      capacity: { database: "postgresql", gpus: 0, maxGpus: null, outgrown: false },
      lag: { behindSeconds: null, lateHosts: 0, rollupsDue: 0, oldestRollupDueAt: null },
      disk: { growthBytesPerDay: null, freeBytes: null, willFill: null },
      hubs: [{ answering: true, vitals: { agents: 0, redis: "none" } }],
      backup: { latest: null, problem: null },
    });

    const other = await start({ redisUrl: await brokenRedis() }, { databaseUrl });
    await one.agent({ name: "current", agentVersion: VERSION });
    const late = await other.agent({ name: "late", agentVersion: "0.0.1" });
    await late.describe(["GPU-a"]);
    await late.frame(nowSecond(), [50]);
    // A backlog's first piece, and the open minute, which must not hide it.
    await late.socket.emitWithAck("upload", uploadOf(nowSecond() - 1800, 1));
    await late.socket.emitWithAck("upload", uploadOf(nowSecond(), null));
    await late.upload("GPU-a", nowSecond() + 3600, 50);

    const status = await until("the other hub's report", async () => {
      const seen = await one.status();
      return (
        seen.lag.lateHosts === 1 && seen.ingest.refusedCount === 1 && seen.ingest.samplesPerSecond !== null && seen
      );
    });
    expect(status).toMatchObject({
      ingest: { hosts: 2, hostsOnline: 2, mostRefused: [{ name: "late", refusedCount: 1 }] },
      lag: { worstHosts: [{ id: late.hostId }], uploadsWaiting: 0 },
      agentVersions: [
        { version: VERSION, hosts: 1, standing: "same" },
        { version: "0.0.1", hosts: 1, standing: "behind", examples: [{ name: "late" }] },
      ],
    });
    expect(status.lag.behindSeconds).toBeGreaterThanOrEqual(1740);
    expect(status.hubs.map(({ answering, vitals }) => [answering, vitals.agents, vitals.redis]).sort()).toEqual([
      [false, 1, "down"],
      [true, 1, "none"],
    ]);

    // The other hub's last report still names it.
    await one.agent(late.hello);
    expect((await one.status()).lag.worstHosts).toEqual([]);
    await late.closed();
    // What the other hub once stored for it says nothing of what has been stored since.
    const back = await other.agent(late.hello);
    const lateOnOther = async () => (await other.status()).lag.worstHosts.length;
    expect(await lateOnOther()).toBe(0);
    await back.socket.emitWithAck("upload", uploadOf(nowSecond() - 1700, 2));
    expect(await lateOnOther()).toBe(1);
    await back.socket.emitWithAck("upload", uploadOf(nowSecond(), 3));
    expect(await lateOnOther()).toBe(0);
  },
);

test("the embedded database's disk and backups are shown, and the hub says once that a fleet has outgrown it", async () => {
  const log = createLog("silent");
  const [warn, errors] = [vi.spyOn(log, "warn"), vi.spyOn(log, "error")];
  const hub = await start({ log, keepBackups: 1 }, {});
  const backedUpAt = new Date("2026-01-02T03:04:05Z");
  const backup = dailyBackupPath(hub.store.dataFolder, backedUpAt);
  writeFileSync(dirname(backup), "a file where the folder belongs");
  const readings = hub.store.prisma.sizeReading;
  const hour = Math.floor(Date.now() / HOUR_MS) - 12;
  const earlier = { hour, at: new Date(Date.now() - 12 * HOUR_MS), database: "embedded", sizes: {} };
  await readings.createMany({ data: [earlier, { ...earlier, hour: hour - 1, database: "postgresql" }] });

  for (let gpus = 0; gpus < limits.embeddedGpus; gpus += limits.gpusPerHost) {
    const length = Math.min(limits.gpusPerHost, limits.embeddedGpus - gpus);
    await (await hub.agent()).describe(Array.from({ length }, (_, index) => `GPU-${gpus + index}`));
  }
  expect(await hub.api.get("/status/capacity")).toMatchObject({ gpus: limits.embeddedGpus, outgrown: false });
  const last = await hub.agent();
  await last.describe(["GPU-a"]);
  await hub.store.prisma.host.update({ where: { id: last.hostId }, data: { enrolledAt: earlier.at } });

  const warnings = () => warn.mock.calls.filter(([, message]) => message?.includes("outgrown"));
  await until("the warning", () => warnings().length > 0);
  await until("this hour's sizes", async () => (await readings.count({ where: { hour: { gt: hour } } })) > 0);
  expect(warnings()).toEqual([
    [
      { gpus: limits.embeddedGpus + 1, maxGpus: limits.embeddedGpus },
      expect.stringMatching(/backup.*DATABASE_URL.*restore/),
    ],
  ]);
  expect(await readings.count({ where: { database: "postgresql" } })).toBe(0);

  await last.upload("GPU-a", nowSecond(), 50);
  const { capacity, disk } = await hub.status();
  const [seconds, , , other] = disk.tiers;
  expect(capacity.outgrown).toBe(true);
  for (const bytes of [seconds.bytes, other.growthBytesPerDay, disk.freeBytes]) expect(bytes).toBeGreaterThan(0);

  await until("the backup to fail", () => errors.mock.calls.some(([, message]) => message?.includes("daily backup")));
  expect((await hub.status()).backup).toEqual({ latest: null, problem: expect.stringContaining(dirname(backup)) });
  rmSync(dirname(backup));
  mkdirSync(dirname(backup));
  writeFileSync(backup, "made up");
  expect((await hub.status()).backup.latest).toEqual({ at: backedUpAt.toISOString(), bytes: 7 });
});

test.each([
  ["1.9.0", "behind"],
  ["1.10.0-rc.1", "behind"],
  ["1.10.0", "same"],
  ["1.11.0-rc.1", "ahead"],
  ["nightly", null],
  [null, null],
])("against a hub of 1.10.0, an agent of %s is %s", (agentVersion, standing) => {
  const [row] = agentVersionsOf([{ id: "a", name: "a", refusedCount: 0, agentVersion }], "1.10.0");
  expect(row.standing).toBe(standing);
});

test("the rate of samples is unknown at first, and then that of the last minute", () => {
  const meter = new SampleMeter();
  meter.mark(0);
  expect(meter.perSecond(500)).toBeNull();
  for (let second = 5; second <= 300; second += 5) {
    meter.total += second <= 200 ? 500 : 45;
    meter.mark(second * 1000);
  }
  expect(meter.perSecond(300_000)).toBe(9);
});
