import { inTransaction } from "../pool";
import { type Context, type Key, keyColumns, lockHosts, rowColumns } from "./context";
import { hourRowOf, saveHours } from "./hours";
import { encodePack } from "./pack";
import { collect, Rows } from "./rows";
import { summariseHour, type Tally } from "./tally";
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
      const rows = new Rows(sql, log);
      const hours: (Key & { tallies: Tally[] })[] = [];
      for (const { seriesId, minute } of claimed) {
        const [earlier] = await collect(rows.packs(seriesId, hourAt(minute)));
        const blocks = await collect(rows.blocks(seriesId, hourAt(minute)));
        hours.push({ seriesId, minute, tallies: summariseHour(minute, blocks, earlier?.tallies ?? []) });
      }
      await sql.query(
        `INSERT INTO telemetry.minutes SELECT * FROM unnest($1::int[], $2::int[], $3::bytea[])
         ON CONFLICT (series_id, minute) DO UPDATE SET data = excluded.data`,
        rowColumns(hours.map((hour) => ({ ...hour, data: encodePack(hour.tallies) }))),
      );
      await saveHours(
        sql,
        hours.map(({ seriesId, minute, tallies }) => ({ series_id: seriesId, ...hourRowOf(minute, tallies) })),
      );
    }),
  );
  return true;
}
