import { type Block, emptyColumn, encodeBlock, type History, type MetricName, metricByName } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { afterEach, beforeEach, vi } from "vitest";
import { type HistoryOptions, HistoryService } from "../../packages/hub/src/history";
import type { HistoryQuery } from "../../packages/hub/src/history/read";
import { RetentionPolicy } from "../../packages/hub/src/history/retention";
import { Upkeep } from "../../packages/hub/src/history/upkeep";
import { createLog } from "../../packages/hub/src/log";
import { addHost, onBothDatabases, type TestDatabase } from "./stores";

export const HOUR = 3600;
export const DAY = 86_400;
/** The tests' present: half past two in the morning, UTC, in seconds since 1970. */
export const NOW = Date.UTC(2027, 2, 10, 2, 30) / 1000;

const log = createLog("silent");

/** Stops the wall clock at `second`. Timers and the monotonic clock go on. */
export function setWallClock(second: number): void {
  vi.useFakeTimers({ toFake: ["Date"], now: second * 1000 });
}

/** Removes all hosts, history and settings. */
async function emptyStore({ prisma }: Store): Promise<void> {
  await prisma.$executeRaw`
    WITH a AS (DELETE FROM hosts), b AS (DELETE FROM settings), c AS (DELETE FROM leases),
         d AS (DELETE FROM telemetry.seconds), e AS (DELETE FROM telemetry.minutes), f AS (DELETE FROM telemetry.hours),
         g AS (DELETE FROM telemetry.fleet), h AS (DELETE FROM telemetry.stale_hours), i AS (DELETE FROM telemetry.expired)
    DELETE FROM telemetry.stale_fleet`;
}

/** A block of made-up stored values, the first of them at `second`. They must all fall within one minute. */
export function blockAt(second: number, columns: Partial<Record<MetricName, (number | null)[]>>): Block {
  return {
    minute: Math.floor(second / 60),
    columns: Object.entries(columns).map(([name, values]) => {
      const { number, scale } = metricByName[name as MetricName];
      const column = emptyColumn(number, scale);
      column.values.set(
        values.map((value) => value ?? Number.NaN),
        second % 60,
      );
      return column;
    }),
  };
}

export const uploaded = (gpuId: string | null, block: Block) => ({
  gpuId,
  data: Buffer.from(encodeBlock(block)).toString("base64"),
});

/** A history service that does its upkeep only when told to. */
export async function historyOn(store: Store, fixedRetention: HistoryOptions["fixedRetention"] = {}) {
  const service = new HistoryService({ store, log, hubId: "test", fixedRetention });
  await new RetentionPolicy(store, fixedRetention).start();
  await service.retention();
  const read = (query: Pick<HistoryQuery, "scope" | "from" | "to"> & Partial<HistoryQuery>): Promise<History> =>
    service.read({ metrics: ["utilizationPercent"], presentGpus: [], live: () => [], ...query });
  return {
    service,
    read,
    send: (hostId: string, gpuId: string | null, ...blocks: Block[]) =>
      service.accept(hostId, "spool", { blocks: blocks.map((block) => uploaded(gpuId, block)), through: null }),
    /** The first trace, as [second, min, mean, max]. */
    async points(query: Parameters<typeof read>[0]) {
      const [trace] = (await read(query)).traces;
      return trace?.unixSeconds.map((t, index) => [t, trace.min[index], trace.mean[index], trace.max[index]]) ?? [];
    },
    async upkeep(hubId = "test") {
      await new Upkeep(store, new RetentionPolicy(store, fixedRetention), log, hubId).run();
      await service.retention();
    },
    /** Sets the wall clock, as if that much time had really passed. */
    async passTimeTo(second: number) {
      setWallClock(second);
      await store.prisma.setting.update({ where: { key: "retention-clock" }, data: { value: second } });
      await service.retention();
    },
  };
}

export type TestHistory = Awaited<ReturnType<typeof historyOn>> & TestDatabase & { hostId: string };

/** Declares tests for each database. Each starts at NOW, with one host and no history. */
export function withHistory(title: string, declare: (history: TestHistory) => void): void {
  onBothDatabases(title, (database) => {
    const history = {} as TestHistory;
    beforeEach(async () => {
      setWallClock(NOW);
      await emptyStore(database.store);
      Object.assign(history, database, await historyOn(database.store), { hostId: await addHost(database.store) });
    });
    afterEach(() => void vi.useRealTimers());
    declare(history);
  });
}
