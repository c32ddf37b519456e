import pg from "pg";
import { hasCode } from "../errors";
import { advisoryLocks } from "../locks";
import { inTransaction, type Queryable } from "../pool";
import { MINUTES_PER_DAY, partitionMinutes, partitionStart, type Span, type Tier } from "./tiers";

interface Partition extends Span {
  name: string;
  state: "attached" | "detaching" | "detached";
}

const NO_PARTITION_FOR_ROW = "23514";
/** Beyond those that a retention spans: one partly filled at each end, and one for a clock that strayed. */
const SPARE_PARTITIONS = 3;

const nameOf = (tier: Tier, start: number): string =>
  `${tier}_${new Date(start * 60_000).toISOString().slice(0, 10).replaceAll("-", "")}`;

/** Makes partitions as rows need them, and drops them as they expire. */
export class Partitions {
  private readonly known = new Set<string>();

  constructor(private readonly pool: pg.Pool) {}

  /** Runs `write` once the tiers have room for rows at these minutes. */
  async withRoom<Result>(tiers: Tier[], minutes: number[], write: () => Promise<Result>): Promise<Result> {
    const makeRoom = async (): Promise<void> => {
      for (const tier of tiers) {
        for (const start of new Set(minutes.map((minute) => partitionStart(tier, minute)))) {
          if (!this.known.has(nameOf(tier, start))) await this.locked((sql) => attach(sql, tier, start));
          this.known.add(nameOf(tier, start));
        }
      }
    };
    await makeRoom();
    return write().catch(async (error: unknown) => {
      if (!hasCode(error, NO_PARTITION_FOR_ROW)) throw error;
      // It has been dropped since, or the database was restored.
      this.known.clear();
      await makeRoom();
      return write();
    });
  }

  /**
   * Drops what is over `days` old by the wall clock, provided that the trusted clock agrees or that a full
   * retention's worth of newer partitions exists. Both clocks are in minutes. Gives the names dropped.
   */
  async expire(tier: Tier, days: number, now: { wall: number; trusted: number }): Promise<string[]> {
    const age = days * MINUTES_PER_DAY;
    const partitions = await list(this.pool, tier);
    const enough = Math.ceil(age / partitionMinutes[tier]) + SPARE_PARTITIONS;
    const surplusBefore = partitions.filter(({ from }) => from <= now.wall).at(-enough)?.from ?? 0;
    const before = Math.min(now.wall - age, Math.max(now.trusted - age, surplusBefore));
    const isDue = async (sql: Queryable, span: Span): Promise<boolean> =>
      span.to <= before && !(tier === "seconds" && (await awaitsRollup(sql, span)));

    const dropped: string[] = [];
    // A table can have only one detach under way, so an interrupted one is finished first.
    for (const { name, state } of partitions) if (state === "detaching") await this.detach(tier, name, "FINALIZE");
    for (const partition of partitions) {
      if (partition.state === "attached") {
        if (!(await isDue(this.pool, partition))) continue;
        await this.detach(tier, partition.name, "CONCURRENTLY");
      }
      await this.locked(async (sql) => {
        // Detaching waited for writers, and what they wrote must be rolled up first.
        if (!(await isDue(sql, partition))) return attach(sql, tier, partition.from);
        if (await dropIfDetached(sql, tier, partition)) dropped.push(partition.name);
      });
    }
    return dropped;
  }

  /** For each tier that has lost a partition, the minute before which its rows are gone. */
  async expiredBefore(): Promise<Partial<Record<Tier, number>>> {
    const { rows } = await this.pool.query<{ tier: Tier; minute: number }>("SELECT * FROM telemetry.expired");
    return Object.fromEntries(rows.map(({ tier, minute }) => [tier, minute]));
  }

  /** A plain drop would wait for every reader, and make all writers wait behind it. */
  private async detach(tier: Tier, name: string, how: "CONCURRENTLY" | "FINALIZE"): Promise<void> {
    await this.pool.query(`ALTER TABLE ${tableOf(tier)} DETACH PARTITION ${tableOf(name)} ${how}`);
  }

  private locked(work: (sql: Queryable) => Promise<void>): Promise<void> {
    return inTransaction(this.pool, async (sql) => {
      await sql.query("SELECT pg_advisory_xact_lock($1, 0)", [advisoryLocks.partitions]);
      await work(sql);
    });
  }
}

/** Names cannot be parameters. */
export const tableOf = (name: string): string => `telemetry.${pg.escapeIdentifier(name)}`;

async function attach(sql: Queryable, tier: Tier, start: number): Promise<void> {
  const end = start + partitionMinutes[tier];
  await sql.query("SELECT telemetry.attach_partition($1, $2, $3, $4)", [tier, nameOf(tier, start), start, end]);
}

/** Oldest first. */
async function list(sql: Queryable, tier: Tier): Promise<Partition[]> {
  const { rows } = await sql.query<Omit<Partition, "to">>(
    `SELECT relname::text AS name,
            (right(relname, 8)::date - date '1970-01-01') * 1440 AS "from",
            CASE inhdetachpending WHEN true THEN 'detaching' WHEN false THEN 'attached' ELSE 'detached' END AS state
     FROM pg_class LEFT JOIN pg_inherits ON inhrelid = pg_class.oid
     WHERE relnamespace = 'telemetry'::regnamespace AND relkind = 'r' AND relname ~ ('^' || $1 || '_[0-9]{8}$')
     ORDER BY relname`,
    [tier],
  );
  return rows.map((row) => ({ ...row, to: row.from + partitionMinutes[tier] }));
}

async function awaitsRollup(sql: Queryable, { from, to }: Span): Promise<boolean> {
  const { rows } = await sql.query(
    `SELECT FROM telemetry.stale_hours WHERE minute >= $1 AND minute < $2
     UNION ALL SELECT FROM telemetry.stale_fleet WHERE minute >= $1 AND minute < $2 LIMIT 1`,
    [from, to],
  );
  return rows.length > 0;
}

async function dropIfDetached(sql: Queryable, tier: Tier, { name, to }: Partition): Promise<boolean> {
  // A writer may have attached it again.
  if ((await list(sql, tier)).find((partition) => partition.name === name)?.state !== "detached") return false;
  await sql.query(`DROP TABLE ${tableOf(name)}`);
  await sql.query(
    `INSERT INTO telemetry.expired VALUES ($1, $2)
     ON CONFLICT (tier) DO UPDATE SET minute = greatest(expired.minute, excluded.minute)`,
    [tier, to],
  );
  return true;
}
