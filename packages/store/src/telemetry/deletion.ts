import { inTransaction } from "../pool";
import { type Context, lockHosts } from "./context";
import { tableOf } from "./partitions";

/** Deletes a host at once. Its samples can be many, so they are only listed for `purgeSeries`. */
export function deleteHost({ pool }: Context, hostId: string): Promise<void> {
  return inTransaction(pool, async (sql) => {
    await lockHosts(sql, [hostId]);
    await sql.query(
      `WITH listed AS (INSERT INTO telemetry.deleted_series SELECT id FROM series WHERE host_id = $1 RETURNING series_id)
       DELETE FROM telemetry.stale_hours WHERE series_id IN (SELECT series_id FROM listed)`,
      [hostId],
    );
    await sql.query("DELETE FROM hosts WHERE id = $1", [hostId]);
  });
}

/** Removes the rows of one series of a deleted host. False when none was left. */
export async function purgeSeries({ pool }: Context): Promise<boolean> {
  const { rows } = await pool.query<{ series_id: number }>("SELECT series_id FROM telemetry.deleted_series LIMIT 1");
  if (!rows[0]) return false;
  for (const table of ["seconds", "minutes", "hours", "deleted_series"]) {
    await pool.query(`DELETE FROM ${tableOf(table)} WHERE series_id = $1`, [rows[0].series_id]);
  }
  return true;
}
