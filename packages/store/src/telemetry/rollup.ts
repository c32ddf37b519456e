import { ColumnRoom } from "@warpwatch/model";
import { inTransaction } from "../pool";
import {
  type Context,
  type Key,
  keyColumns,
  keyOf,
  lockHosts,
  rowColumns,
  type StoredRow,
  unlessDamaged,
} from "./context";
import { type HourRow, hourRowOf, saveHours } from "./hours";
import { decodePack, encodePack } from "./pack";
import { collect, findRows, Rows } from "./rows";
import { summariseHour } from "./tally";
import { hourAt, MINUTES_PER_HOUR } from "./tiers";

/** Ingest for these hosts waits meanwhile, so a transaction stays short. */
const HOURS_PER_TRANSACTION = 16;

/** Recomputes some stale hours that end by the minute `settled`, oldest first. False when there were none. */
export async function rollUpHours({ pool, partitions, log }: Context, settled: number): Promise<boolean> {
  const { rows: due } = await pool.query<Key & { hostId: string | null }>(
    `SELECT series_id AS "seriesId", minute, (SELECT host_id FROM series WHERE id = series_id) AS "hostId"
     FROM telemetry.stale_hours WHERE minute <= $1 ORDER BY minute, series_id LIMIT $2`,
    [settled - MINUTES_PER_HOUR, HOURS_PER_TRANSACTION],
  );
  if (due.length === 0) return false;
  const hostIds = due.flatMap(({ hostId }) => hostId ?? []);
  const minutes = due.map(({ minute }) => minute);
  await partitions.withRoom(["minutes", "hours"], minutes, () =>
    inTransaction(pool, async (sql) => {
      await lockHosts(sql, hostIds);
      // Another hub's rollup, or the deletion of a host, may have taken some of the marks meanwhile.
      const { rows: claimed } = await sql.query<Key>(
        `DELETE FROM telemetry.stale_hours WHERE (series_id, minute) IN (SELECT * FROM unnest($1::int[], $2::int[]))
         RETURNING series_id AS "seriesId", minute`,
        keyColumns(due),
      );
      const earlierPacks = new Map((await findRows(sql, "minutes", claimed)).map((row) => [keyOf(row), row]));
      const packs: StoredRow[] = [];
      const hours: (HourRow & { series_id: number })[] = [];
      const room = new ColumnRoom();
      // A series at a time, so that the event loop turns between them and only one's seconds are in memory.
      for (const { seriesId, minute } of claimed) {
        room.clear();
        const blocks = await collect(new Rows(sql, log).blocks(seriesId, hourAt(minute), room));
        const earlier = earlierPacks.get(keyOf({ seriesId, minute }));
        const tallies = summariseHour(minute, blocks, (earlier && unlessDamaged(log, earlier, decodePack)) ?? []);
        packs.push({ seriesId, minute, data: encodePack(tallies) });
        hours.push({ series_id: seriesId, ...hourRowOf(minute, tallies) });
      }
      await sql.query(
        `INSERT INTO telemetry.minutes SELECT * FROM unnest($1::int[], $2::int[], $3::bytea[])
         ON CONFLICT (series_id, minute) DO UPDATE SET data = excluded.data`,
        rowColumns(packs),
      );
      await saveHours(sql, hours);
    }),
  );
  return true;
}
