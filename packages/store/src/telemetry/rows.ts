import { type Block, decodeBlock } from "@warpwatch/model";
import type { Log } from "../log";
import type { Queryable } from "../pool";
import { type StoredRow, unlessDamaged } from "./context";
import type { FleetRow } from "./fleet-sum";
import type { HourRow } from "./hours";
import { decodePack } from "./pack";
import type { Tally } from "./tally";
import { FLEET_SERIES, type Span } from "./tiers";

const LAST_MINUTE = 2 ** 31 - 1;
const ONE_SERIES = "WHERE series_id = $1 AND minute >= $2 AND minute < $3 ORDER BY minute LIMIT $4";

/** Pages are sized so that decoding one holds the event loop for some tens of milliseconds at most. */
const scans = {
  seconds: { pageRows: 240, text: `SELECT minute, data FROM telemetry.seconds ${ONE_SERIES}` },
  minutes: { pageRows: 100, text: `SELECT minute, data FROM telemetry.minutes ${ONE_SERIES}` },
  // JSON is parsed natively, and PostgreSQL's array syntax is not.
  hours: {
    pageRows: 1000,
    text: `SELECT minute, to_json(metrics) AS metrics, to_json(counts) AS counts, to_json(minima) AS minima,
                  to_json(means) AS means, to_json(maxima) AS maxima FROM telemetry.hours ${ONE_SERIES}`,
  },
  fleet: {
    pageRows: 2000,
    text: `SELECT minute, samples::float8, to_json(metrics) AS metrics, to_json(gpus) AS gpus,
                  to_json(readings) AS readings FROM telemetry.fleet ${ONE_SERIES}`,
  },
  staleHours: { pageRows: 5000, text: `SELECT minute FROM telemetry.stale_hours ${ONE_SERIES}` },
} as const;

/** Reads the rows of one series that start within a span, oldest first. */
export class Rows {
  constructor(
    private readonly sql: Queryable,
    private readonly log: Log,
  ) {}

  async *blocks(seriesId: number, span: Span): AsyncGenerator<Block> {
    for await (const row of this.scan<Omit<StoredRow, "seriesId">>("seconds", seriesId, span)) {
      const block = unlessDamaged(this.log, { ...row, seriesId }, decodeBlock);
      if (block) yield block;
    }
  }

  async *packs(
    seriesId: number,
    span: Span,
    wanted?: (number: number) => boolean,
  ): AsyncGenerator<{ minute: number; tallies: Tally[] }> {
    for await (const row of this.scan<Omit<StoredRow, "seriesId">>("minutes", seriesId, span)) {
      const tallies = unlessDamaged(this.log, { ...row, seriesId }, (data) => decodePack(data, row.minute, wanted));
      if (tallies) yield { minute: row.minute, tallies };
    }
  }

  hours(seriesId: number, span: Span): AsyncGenerator<HourRow> {
    return this.scan("hours", seriesId, span);
  }

  fleetMinutes(span: Span): AsyncGenerator<FleetRow> {
    return this.scan("fleet", FLEET_SERIES, span);
  }

  /** The hours whose summaries lack some of their seconds. */
  staleHours(seriesId: number, span: Span): AsyncGenerator<{ minute: number }> {
    return this.scan("staleHours", seriesId, span);
  }

  private async *scan<Row extends { minute: number }>(
    table: keyof typeof scans,
    seriesId: number,
    span: Span,
  ): AsyncGenerator<Row> {
    const { text, pageRows } = scans[table];
    const to = Math.min(span.to, LAST_MINUTE);
    for (let from = span.from; from < to; ) {
      const { rows } = await this.sql.query<Row>(text, [seriesId, from, to, pageRows]);
      yield* rows;
      from = (rows[pageRows - 1]?.minute ?? to) + 1;
    }
  }
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
