import type { Queryable } from "../pool";
import { Tally } from "./tally";

/** One series' hour as parallel arrays, in the metrics' units. */
export interface HourRow {
  minute: number;
  metrics: number[];
  counts: number[];
  minima: number[];
  means: number[];
  maxima: number[];
}

/** Sums up tallies that lie within the hour that starts at `minute`. */
export function hourRowOf(minute: number, tallies: readonly Tally[]): HourRow {
  const row: HourRow = { minute, metrics: [], counts: [], minima: [], means: [], maxima: [] };
  for (const tally of tallies) {
    const hour = new Tally(tally.number, tally.scale, { from: minute * 60, stepSeconds: 3600, steps: 1 });
    hour.addSteps(tally);
    const { count, min, sum, max } = hour.at(0);
    const real = (stored: number): number => Math.fround(stored * tally.unit);
    // Only a metric unknown to this release can be too large for a `real`. Its minutes keep it.
    if (count === 0 || !Number.isFinite(real(min) + real(max))) continue;
    row.metrics.push(tally.number);
    row.counts.push(count);
    row.minima.push(real(min));
    row.means.push(real(sum / count));
    row.maxima.push(real(max));
  }
  return row;
}

/** Replaces rows, unless the stored one saw more: then what it was made from has expired. */
export async function saveHours(sql: Queryable, rows: readonly (HourRow & { series_id: number })[]): Promise<void> {
  await sql.query(
    `INSERT INTO telemetry.hours SELECT * FROM json_populate_recordset(NULL::telemetry.hours, $1)
     ON CONFLICT (series_id, minute) DO UPDATE
     SET metrics = excluded.metrics, counts = excluded.counts,
         minima = excluded.minima, means = excluded.means, maxima = excluded.maxima
     WHERE (SELECT coalesce(sum(count), 0) FROM unnest(hours.counts) AS count)
        <= (SELECT sum(count) FROM unnest(excluded.counts) AS count)`,
    [JSON.stringify(rows)],
  );
}
