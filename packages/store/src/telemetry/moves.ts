import { arrivalKinds, type HostEvent, type Placement, type Presence, placeGpu } from "@warpwatch/model";
import { advisoryLocks } from "../locks";
import type { Queryable } from "../pool";

export type IsOnline = (hostId: string) => boolean;

type StoredPresence = Omit<Presence, "isOnline"> & Placement & { spoolId: string; sequence: number };

const presenceKinds = [...arrivalKinds, "gpu-removed"];

const tellsPresence = ({ kind, data }: HostEvent): boolean =>
  presenceKinds.includes(kind) || (kind === "gpu-state" && data.state === "lost");

/** Marks the moves among the events of each GPU that these, just saved, show coming or going. */
export async function markMoves(sql: Queryable, saved: readonly HostEvent[], isOnline: IsOnline): Promise<void> {
  const gpuIds = saved.flatMap((event) => (event.gpuId && tellsPresence(event) ? event.gpuId : []));
  if (gpuIds.length === 0) return;
  // Two hubs could each hold one half of a move, and neither see the other's.
  await sql.query("SELECT pg_advisory_xact_lock($1, 0)", [advisoryLocks.moves]);
  const { rows: histories } = await sql.query<{ events: StoredPresence[] }>(
    `SELECT json_agg(json_build_object(
         'hostId', host_id, 'spoolId', spool_id, 'sequence', sequence,
         'kind', CASE kind WHEN 'gpu-state' THEN 'lost' ELSE kind END, 'movedFrom', moved_from, 'hidden', hidden)
       ORDER BY at, host_id, sequence) AS events
     FROM events
     WHERE gpu_id = ANY ($1) AND (kind = ANY ($2) OR kind = 'gpu-state' AND data ->> 'state' = 'lost')
     GROUP BY gpu_id`,
    [gpuIds, presenceKinds],
  );
  const changed = histories.flatMap(({ events }) =>
    placeGpu(events.map((event) => ({ ...event, isOnline: isOnline(event.hostId) }))).flatMap((placement, index) => {
      const event = events[index];
      return event?.movedFrom === placement.movedFrom && event.hidden === placement.hidden
        ? []
        : { ...event, ...placement };
    }),
  );
  if (changed.length === 0) return;
  await sql.query(
    `UPDATE events SET moved_from = placed."movedFrom", hidden = placed.hidden FROM jsonb_to_recordset($1)
       AS placed ("hostId" text, "spoolId" text, sequence bigint, "movedFrom" text, hidden boolean)
     WHERE (host_id, spool_id, events.sequence) = (placed."hostId", placed."spoolId", placed.sequence)`,
    [JSON.stringify(changed)],
  );
}
