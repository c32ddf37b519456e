import { type Block, type ColumnRoom, decodeBlock } from "@warpwatch/model";
import type { Log } from "../log";
import type { Queryable } from "../pool";
import { type ArrayColumns, type PageQuery, type PickVisitor, pickFromArrays } from "./array-pick";
import { type Key, keyColumns, type StoredRow, unlessDamaged } from "./context";
import { decodePack } from "./pack";
import { tableOf } from "./partitions";
import type { Tallies, Tally } from "./tally";
import { FLEET_SERIES, type Span } from "./tiers";

const LAST_MINUTE = 2 ** 31 - 1;
const STORED_ROW = `series_id AS "seriesId", minute, data`;

/** Pages are sized so that decoding one holds the event loop for a few milliseconds. */
const pageRows = { seconds: 150, minutes: 60, hours: 750, fleet: 2000, stale_hours: 5000 } as const;
type Table = keyof typeof pageRows;

const arraysOf = {
  hours: { names: ["counts", "minima", "means", "maxima"], type: "float4" },
  fleet: { names: ["readings"], type: "float8" },
} satisfies Partial<Record<Table, ArrayColumns>>;

interface Page extends PageQuery {
  /** The page after this one, whose rows had these minutes. */
  next(minutes: number[]): Page | null;
}

function firstPage(table: Table, seriesId: number, span: Span): Page | null {
  const [to, limit] = [Math.min(span.to, LAST_MINUTE), pageRows[table]];
  if (span.from >= to) return null;
  return {
    page: `FROM ${tableOf(table)} WHERE series_id = $1 AND minute >= $2 AND minute < $3 ORDER BY minute LIMIT $4`,
    values: [seriesId, span.from, to, limit],
    next: (minutes) =>
      minutes.length < limit ? null : firstPage(table, seriesId, { from: Math.max(...minutes) + 1, to }),
  };
}

/** Reads the rows of one series that start within a span, oldest first. */
export class Rows {
  constructor(
    private readonly sql: Queryable,
    private readonly log: Log,
  ) {}

  async *blocks(seriesId: number, span: Span, room?: ColumnRoom): AsyncGenerator<Block> {
    for await (const row of this.scan<StoredRow>("seconds", seriesId, span, STORED_ROW)) {
      const block = unlessDamaged(this.log, row, (data) => decodeBlock(data, room));
      if (block) yield block;
    }
  }

  async *packs(
    seriesId: number,
    span: Span,
    wanted?: (number: number) => boolean,
  ): AsyncGenerator<{ minute: number; tallies: Tally[] }> {
    for await (const row of this.scan<StoredRow>("minutes", seriesId, span, STORED_ROW)) {
      const tallies = unlessDamaged(this.log, row, (data) => decodePack(data, row.minute, wanted));
      if (tallies) yield { minute: row.minute, tallies };
    }
  }

  /** Adds the hours tier to `tallies`, or those of its hours that `takes` allows. */
  addHours(seriesId: number, span: Span, tallies: Tallies, takes?: (minute: number) => boolean): Promise<void> {
    return this.pick("hours", seriesId, span, tallies, (minute, metric, picked) => {
      if (takes && !takes(minute)) return;
      tallies.get(metric)?.addReadings(minute * 60, picked[0] ?? 0, picked[1] ?? 0, picked[2] ?? 0, picked[3] ?? 0);
    });
  }

  /** Counts each minute of the fleet as one sample in `tallies`. */
  addFleetMinutes(span: Span, tallies: Tallies): Promise<void> {
    return this.pick("fleet", FLEET_SERIES, span, tallies, (minute, metric, picked) => {
      const reading = picked[0] ?? 0;
      tallies.get(metric)?.addReadings(minute * 60, 1, reading, reading, reading);
    });
  }

  /** The hours whose summaries lack some of their seconds. */
  staleHours(seriesId: number, span: Span): AsyncGenerator<{ minute: number }> {
    return this.scan("stale_hours", seriesId, span, "minute");
  }

  private async pick(
    table: keyof typeof arraysOf,
    seriesId: number,
    span: Span,
    tallies: Tallies,
    visit: PickVisitor,
  ): Promise<void> {
    for (let query = firstPage(table, seriesId, span); query; ) {
      query = query.next(await pickFromArrays(this.sql, query, arraysOf[table], [...tallies.keys()], visit));
    }
  }

  private async *scan<Row extends { minute: number }>(
    table: Table,
    seriesId: number,
    span: Span,
    columns: string,
  ): AsyncGenerator<Row> {
    for (let query = firstPage(table, seriesId, span); query; ) {
      const { rows } = await this.sql.query<Row>(`SELECT ${columns} ${query.page}`, query.values);
      for (const row of rows) yield row;
      query = query.next(rows.map(({ minute }) => minute));
    }
  }
}

export async function findRows(
  sql: Queryable,
  tier: "seconds" | "minutes",
  keys: readonly Key[],
): Promise<StoredRow[]> {
  // LIMIT keeps it to one index look-up for each key, even in a new partition that has no statistics.
  const { rows } = await sql.query<StoredRow>(
    `SELECT key.series_id AS "seriesId", key.minute, data
     FROM unnest($1::int[], $2::int[]) AS key (series_id, minute),
     LATERAL (SELECT data FROM ${tableOf(tier)} WHERE series_id = key.series_id AND minute = key.minute LIMIT 1) AS row`,
    keyColumns(keys),
  );
  return rows;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
