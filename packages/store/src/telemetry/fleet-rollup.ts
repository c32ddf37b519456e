import { ColumnRoom, decodeBlock, gpuMetrics } from "@warpwatch/model";
import { inTransaction, type Queryable } from "../pool";
import { type Context, type StoredRow, unlessDamaged } from "./context";
import { type FleetRow, FleetSum } from "./fleet-sum";
import { hourRowOf, saveHours } from "./hours";
import { Rows } from "./rows";
import { minutesOfHour, Tally } from "./tally";
import { FLEET_SERIES, hourAt, hourStart } from "./tiers";

/** Adding up a page holds the event loop for a few milliseconds. */
const SERIES_PER_PAGE = 150;
/** After this long, what is done is saved and the rest waits for the next call. */
const SLICE_MS = 500;

/**
 * Recomputes some of the fleet's stale minutes before `settled`, newest first, and their hour. Only the blocks of
 * those minutes are read. False when there were none.
 */
export async function rollUpFleet(context: Context, settled: number): Promise<boolean> {
  const { pool, partitions, log } = context;
  // The marks are read before the blocks: whatever commits later leaves a mark that this call does not clear.
  const { rows: due } = await pool.query<{ minute: number; marks: string[] }>(
    `SELECT minute, array_agg(id) AS marks FROM telemetry.stale_fleet
     WHERE minute < $1 AND minute >= (SELECT max(minute) / 60 * 60 FROM telemetry.stale_fleet WHERE minute < $1)
     GROUP BY minute ORDER BY minute DESC`,
    [settled],
  );
  if (!due[0]) return false;
  const hour = hourStart(due[0].minute);
  const deadline = performance.now() + SLICE_MS;
  const minutes: FleetRow[] = [];
  for (const { minute } of due) {
    minutes.push(await sumMinute(context, minute));
    if (performance.now() > deadline) break;
  }
  await partitions.withRoom(["fleet", "hours"], [hour], () =>
    inTransaction(pool, async (sql) => {
      await saveMinutes(sql, minutes);
      await saveHour(sql, new Rows(sql, log), hour);
      const marks = due.slice(0, minutes.length).flatMap((stale) => stale.marks);
      await sql.query("DELETE FROM telemetry.stale_fleet WHERE id = ANY ($1)", [marks]);
    }),
  );
  return true;
}

async function sumMinute({ pool, log }: Context, minute: number): Promise<FleetRow> {
  const sum = new FleetSum(minute);
  const room = new ColumnRoom();
  for (let after: number | undefined = 0; after !== undefined; ) {
    const { rows }: { rows: { seriesId: number; data: StoredRow["data"] | null }[] } = await pool.query(
      `SELECT id AS "seriesId", (SELECT data FROM telemetry.seconds WHERE series_id = id AND minute = $1) AS data
       FROM series WHERE id > $2 AND gpu_id <> '' ORDER BY id LIMIT $3`,
      [minute, after, SERIES_PER_PAGE],
    );
    for (const { seriesId, data } of rows) {
      room.clear();
      const block = data && unlessDamaged(log, { seriesId, minute, data }, (bytes) => decodeBlock(bytes, room));
      if (block) sum.add(block);
    }
    after = rows[SERIES_PER_PAGE - 1]?.seriesId;
  }
  return sum.row();
}

/** A row made from fewer samples than the stored one comes from seconds that have partly expired or been deleted. */
async function saveMinutes(sql: Queryable, minutes: readonly FleetRow[]): Promise<void> {
  await sql.query(
    `INSERT INTO telemetry.fleet (minute, samples, metrics, gpus, readings)
     SELECT minute, samples, metrics, gpus, readings FROM json_populate_recordset(NULL::telemetry.fleet, $1)
     ON CONFLICT (series_id, minute) DO UPDATE
     SET samples = excluded.samples, metrics = excluded.metrics, gpus = excluded.gpus, readings = excluded.readings
     WHERE fleet.samples <= excluded.samples`,
    [JSON.stringify(minutes)],
  );
}

async function saveHour(sql: Queryable, rows: Rows, hour: number): Promise<void> {
  const tallies = new Map<number, Tally>(
    gpuMetrics.map(({ number, scale }) => [number, new Tally(number, scale, minutesOfHour(hour))]),
  );
  await rows.addFleetMinutes(hourAt(hour), tallies);
  await saveHours(sql, [{ series_id: FLEET_SERIES, ...hourRowOf(hour, [...tallies.values()]) }]);
}
