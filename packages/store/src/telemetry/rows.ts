import { type Block, type ColumnRoom, decodeBlock } from "@warpwatch/model";
import type { Log } from "../log";
import type { Queryable } from "../pool";
import { type PageReader, pickFromArrays } from "./array-pick";
import { type Key, keyColumns, type StoredRow, unlessDamaged } from "./context";
import type { FleetReadings } from "./fleet-sum";
import type { HourRow } from "./hours";
import { decodePack } from "./pack";
import { tableOf } from "./partitions";
import type { Tally } from "./tally";
import { FLEET_SERIES, type Span } from "./tiers";

const LAST_MINUTE = 2 ** 31 - 1;
const STORED_ROW = `series_id AS "seriesId", minute, data`;

/** Pages are sized so that decoding one holds the event loop for a few milliseconds. */
const pageRows = { seconds: 150, minutes: 60, hours: 750, fleet: 2000, stale_hours: 5000 } as const;

/** Reads the rows of one series that start within a span, oldest first. */
export class Rows {
  constructor(
    private readonly sql: Queryable,
    private readonly log: Log,
  ) {}

  async *blocks(seriesId: number, span: Span, room?: ColumnRoom): AsyncGenerator<Block> {
    for await (const row of this.scan("seconds", seriesId, span, this.columns<StoredRow>(STORED_ROW))) {
      const block = unlessDamaged(this.log, row, (data) => decodeBlock(data, room));
      if (block) yield block;
    }
  }

  async *packs(
    seriesId: number,
    span: Span,
    wanted?: (number: number) => boolean,
  ): AsyncGenerator<{ minute: number; tallies: Tally[] }> {
    for await (const row of this.scan("minutes", seriesId, span, this.columns<StoredRow>(STORED_ROW))) {
      const tallies = unlessDamaged(this.log, row, (data) => decodePack(data, row.minute, wanted));
      if (tallies) yield { minute: row.minute, tallies };
    }
  }

  /** Rows have only those of the `wanted` metrics that they know. */
  hours(seriesId: number, span: Span, wanted: readonly number[]): AsyncGenerator<HourRow> {
    const arrays = ["counts", "minima", "means", "maxima"] as const;
    return this.scan("hours", seriesId, span, pickFromArrays(this.sql, arrays, wanted));
  }

  fleetMinutes(span: Span, wanted: readonly number[]): AsyncGenerator<FleetReadings> {
    return this.scan("fleet", FLEET_SERIES, span, pickFromArrays(this.sql, ["readings"], wanted));
  }

  /** The hours whose summaries lack some of their seconds. */
  staleHours(seriesId: number, span: Span): AsyncGenerator<{ minute: number }> {
    return this.scan("stale_hours", seriesId, span, this.columns("minute"));
  }

  private columns<Row extends { minute: number }>(list: string): PageReader<Row> {
    return async (page, values) => (await this.sql.query<Row>(`SELECT ${list} ${page}`, values)).rows;
  }

  private async *scan<Row extends { minute: number }>(
    table: keyof typeof pageRows,
    seriesId: number,
    span: Span,
    readPage: PageReader<Row>,
  ): AsyncGenerator<Row> {
    const page = `FROM ${tableOf(table)} WHERE series_id = $1 AND minute >= $2 AND minute < $3 ORDER BY minute LIMIT $4`;
    const to = Math.min(span.to, LAST_MINUTE);
    for (let from = span.from; from < to; ) {
      const rows = await readPage(page, [seriesId, from, to, pageRows[table]]);
      for (const row of rows) yield row;
      from = (rows[pageRows[table] - 1]?.minute ?? to) + 1;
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
