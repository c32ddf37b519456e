import { decodeBlock, encodeBlock, limits, mergeBlocks } from "@warpwatch/model";
import type { Log } from "../log";
import type { Queryable } from "../pool";
import { type Key, keyColumns, keyOf, rowColumns, type StoredRow, unlessDamaged } from "./context";
import { findRows } from "./rows";
import { hourStart } from "./tiers";

/** Stores valid blocks, merged by second with what is there, and marks their summaries. Needs the hosts' locks. */
export async function saveBlocks(sql: Queryable, log: Log, blocks: readonly StoredRow[]): Promise<void> {
  if (blocks.length === 0) return;
  const incoming = new Map<string, StoredRow>();
  for (const block of blocks) {
    const first = incoming.get(keyOf(block));
    incoming.set(keyOf(block), first ? merged(log, first, block) : block);
  }
  // Nearly every block is the first of its minute, and goes in as it came.
  const { rows: inserted } = await sql.query<Key>(
    `INSERT INTO telemetry.seconds SELECT * FROM unnest($1::int[], $2::int[], $3::bytea[])
     ON CONFLICT DO NOTHING RETURNING series_id AS "seriesId", minute`,
    rowColumns([...incoming.values()]),
  );
  for (const key of inserted) incoming.delete(keyOf(key));
  const updated = incoming.size > 0 ? await mergeIntoStored(sql, log, incoming) : [];
  await markStale(sql, [...inserted, ...updated]);
}

async function mergeIntoStored(sql: Queryable, log: Log, incoming: Map<string, StoredRow>): Promise<Key[]> {
  const stored = await findRows(sql, "seconds", [...incoming.values()]);
  const changed = stored.flatMap((first) => {
    const both = merged(log, first, incoming.get(keyOf(first)) ?? first);
    return both.data.equals(first.data) ? [] : [both];
  });
  await sql.query(
    `INSERT INTO telemetry.seconds SELECT * FROM unnest($1::int[], $2::int[], $3::bytea[])
     ON CONFLICT (series_id, minute) DO UPDATE SET data = excluded.data`,
    rowColumns(changed),
  );
  return changed;
}

function merged(log: Log, first: StoredRow, second: StoredRow): StoredRow {
  if (first.data.equals(second.data)) return first;
  const earlier = unlessDamaged(log, first, (data) => decodeBlock(data));
  if (!earlier) return second;
  const { minute, columns } = mergeBlocks(earlier, decodeBlock(second.data));
  // A block with more metrics could not be read back. Here too the first to be written win.
  return { ...first, data: Buffer.from(encodeBlock({ minute, columns: columns.slice(0, limits.metricsPerSeries) })) };
}

async function markStale(sql: Queryable, changed: readonly Key[]): Promise<void> {
  await sql.query(
    `WITH fleet AS (INSERT INTO telemetry.stale_fleet (minute) SELECT unnest($3::int[]))
     INSERT INTO telemetry.stale_hours SELECT DISTINCT * FROM unnest($1::int[], $2::int[]) ON CONFLICT DO NOTHING`,
    [
      ...keyColumns(changed.map(({ seriesId, minute }) => ({ seriesId, minute: hourStart(minute) }))),
      [...new Set(changed.map(({ minute }) => minute))],
    ],
  );
}
