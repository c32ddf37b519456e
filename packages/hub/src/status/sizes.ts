import type { DiskUse, Retention } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { readSpace } from "../rules/disk-judge";
import { forecast, type SizeReading } from "./forecast";

const HOUR_MS = 3_600_000;
const KEPT_HOURS = 24;

/** Turns at half past, between two rollups, so that readings are whole rollups apart. */
const hourOf = (at: number): number => Math.floor(at / HOUR_MS - 0.5);

/** The tables' sizes: now, and once an hour for the last day. */
export class Sizes {
  private recordedHour: number | null = null;

  constructor(private readonly store: Store) {}

  /** Of several hubs, the first to come to an hour records it. */
  async recordIfDue(): Promise<void> {
    const { prisma, kind: database } = this.store;
    const hour = hourOf(Date.now());
    if (hour === this.recordedHour) return;
    const { at, sizes } = await this.read();
    await prisma.sizeReading.deleteMany({
      where: { OR: [{ hour: { lt: hour - KEPT_HOURS } }, { hour: { gt: hour + 1 } }, { database: { not: database } }] },
    });
    await prisma.sizeReading.createMany({ data: { hour, at: new Date(at), database, sizes }, skipDuplicates: true });
    this.recordedHour = hour;
  }

  async use(retention: Retention): Promise<DiskUse> {
    const { prisma, kind: database, dataFolder } = this.store;
    const hour = hourOf(Date.now());
    const stored = await prisma.sizeReading.findMany({
      where: { database, hour: { gte: hour - KEPT_HOURS, lte: hour + 1 } },
      orderBy: { hour: "asc" },
    });
    const readings = stored.map(({ at, sizes }) => ({ at: at.getTime(), sizes: sizes as SizeReading["sizes"] }));
    // The check of the hub's disk tells why it cannot be read.
    const space = dataFolder === null ? null : await readSpace(dataFolder).catch(() => null);
    return forecast({ present: await this.read(), readings, retention, freeBytes: space?.freeBytes ?? null });
  }

  /** With indexes. A partition that is dropped during the query has no size. */
  private async read(): Promise<SizeReading> {
    const tables = await this.store.prisma.$queryRaw<{ name: string; bytes: number | null }[]>`
      SELECT nspname || '.' || relname AS name, pg_total_relation_size(pg_class.oid)::float8 AS bytes
      FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
      WHERE nspname IN ('public', 'telemetry') AND relkind = 'r'`;
    const sizes = tables.flatMap(({ name, bytes }) => (bytes === null ? [] : [[name, bytes] as const]));
    return { at: Date.now(), sizes: Object.fromEntries(sizes) };
  }
}
