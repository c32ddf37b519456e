import { type HostEvent, limits, type UsagePart } from "@warpwatch/model";
import { inTransaction, type Queryable } from "../pool";
import { saveUsage } from "../usage/save";
import { saveBlocks } from "./blocks";
import { type Context, lockHosts, type StoredRow } from "./context";
import { type IsOnline, markMoves } from "./moves";

/** Valid data from one host, to be committed together. */
export interface Delivery {
  hostId: string;
  /** `gpuId` is null for the host's own series. */
  blocks: { gpuId: string | null; minute: number; data: Buffer }[];
  /** Null for what the hub saw live. */
  spool: { id: string; through: number | null; events: HostEvent[] } | null;
  usage?: UsagePart[];
  /** How many items the hub has refused from it already. */
  refusedCount: number;
}

/** Null when the host does not exist. `overLimit` indexes the blocks for which it may have no further series. */
export type Receipt = { overLimit: number[] } | null;

/** Series ids by host, then by GPU id; that is empty for the host's own series. */
type SeriesIds = Map<string, Map<string, number>>;

/** Commits deliveries in one transaction, with their spool cursors. */
export function ingest(
  { pool, partitions, log }: Context,
  deliveries: readonly Delivery[],
  isOnline: IsOnline,
): Promise<Receipt[]> {
  const minutes = deliveries.flatMap(({ blocks }) => blocks.map(({ minute }) => minute));
  return partitions.withRoom(["seconds"], minutes, () =>
    inTransaction(pool, async (sql) => {
      const seriesIds = await claimSeries(sql, deliveries);
      const rows: StoredRow[] = [];
      const receipts = deliveries.map(({ hostId, blocks }): Receipt => {
        const ofHost = seriesIds.get(hostId);
        if (!ofHost) return null;
        const overLimit: number[] = [];
        blocks.forEach(({ gpuId, minute, data }, index) => {
          const seriesId = ofHost.get(gpuId ?? "");
          if (seriesId === undefined) overLimit.push(index);
          else rows.push({ seriesId, minute, data });
        });
        return { overLimit };
      });
      const ofLivingHosts = deliveries.filter(({ hostId }) => seriesIds.has(hostId));
      await saveBlocks(sql, log, rows);
      await saveEvents(sql, ofLivingHosts, isOnline);
      const usage = ofLivingHosts.flatMap(({ hostId, usage = [] }) => usage.map((part) => ({ hostId, ...part })));
      await saveUsage(sql, usage);
      await saveCursors(sql, ofLivingHosts);
      await countRefusals(sql, deliveries, receipts);
      return receipts;
    }),
  );
}

/** Locks the hosts, and gives the series of those that exist, adding new ones up to the limit. */
async function claimSeries(sql: Queryable, deliveries: readonly Delivery[]): Promise<SeriesIds> {
  const hostIds = deliveries.map(({ hostId }) => hostId);
  await lockHosts(sql, hostIds);
  const { rows: hosts } = await sql.query<{ id: string; series: [string, number][] | null }>(
    `SELECT id, (SELECT json_agg(json_build_array(gpu_id, series.id)) FROM series WHERE host_id = hosts.id) AS series
     FROM hosts WHERE id = ANY ($1)`,
    [hostIds],
  );
  const seriesIds: SeriesIds = new Map(hosts.map(({ id, series }) => [id, new Map(series)]));
  for (const { hostId, blocks } of deliveries) {
    const ofHost = seriesIds.get(hostId);
    if (!ofHost) continue;
    const unknown = new Set(blocks.map(({ gpuId }) => gpuId ?? "").filter((gpuId) => !ofHost.has(gpuId)));
    const allowed = [...unknown].slice(0, Math.max(0, limits.seriesPerHost - ofHost.size));
    if (allowed.length === 0) continue;
    const { rows } = await sql.query<{ id: number; gpu_id: string }>(
      "INSERT INTO series (host_id, gpu_id) SELECT $1, unnest($2::text[]) RETURNING id, gpu_id",
      [hostId, allowed],
    );
    for (const row of rows) ofHost.set(row.gpu_id, row.id);
  }
  return seriesIds;
}

async function saveEvents(sql: Queryable, deliveries: readonly Delivery[], isOnline: IsOnline): Promise<void> {
  const events = deliveries.flatMap(
    ({ hostId, spool }) => spool?.events.map((event) => ({ hostId, spoolId: spool.id, ...event })) ?? [],
  );
  if (events.length === 0) return;
  await sql.query(
    `INSERT INTO events (host_id, spool_id, sequence, at, kind, gpu_id, data)
     SELECT "hostId", "spoolId", sequence, to_timestamp(second), kind, "gpuId", data FROM jsonb_to_recordset($1)
       AS event ("hostId" text, "spoolId" text, sequence bigint, second bigint, kind text, "gpuId" text, data jsonb)
     ON CONFLICT DO NOTHING`,
    [JSON.stringify(events)],
  );
  await markMoves(sql, events, isOnline);
}

async function saveCursors(sql: Queryable, deliveries: readonly Delivery[]): Promise<void> {
  const moved = deliveries.flatMap(({ hostId, spool }) => (spool && spool.through !== null ? { hostId, spool } : []));
  if (moved.length === 0) return;
  await sql.query(
    `INSERT INTO spool_cursors (host_id, spool_id, through)
     SELECT host_id, spool_id, max(through)
     FROM unnest($1::text[], $2::text[], $3::bigint[]) AS moved (host_id, spool_id, through) GROUP BY 1, 2
     ON CONFLICT (host_id, spool_id) DO UPDATE SET through = greatest(spool_cursors.through, excluded.through)`,
    [moved.map(({ hostId }) => hostId), moved.map(({ spool }) => spool.id), moved.map(({ spool }) => spool.through)],
  );
}

async function countRefusals(sql: Queryable, deliveries: readonly Delivery[], receipts: Receipt[]): Promise<void> {
  for (const [index, { hostId, refusedCount }] of deliveries.entries()) {
    const count = refusedCount + (receipts[index]?.overLimit.length ?? 0);
    if (count === 0) continue;
    await sql.query("UPDATE hosts SET refused_count = least(refused_count + $2::bigint, 2147483647) WHERE id = $1", [
      hostId,
      count,
    ]);
  }
}
