import { CodecError } from "@warpwatch/model";
import type pg from "pg";
import { advisoryLocks } from "../locks";
import type { Log } from "../log";
import type { Queryable } from "../pool";
import type { Partitions } from "./partitions";

/** What the parts of the telemetry store share. */
export interface Context {
  pool: pg.Pool;
  partitions: Partitions;
  log: Log;
}

export interface Key {
  seriesId: number;
  minute: number;
}

export interface StoredRow extends Key {
  data: Buffer;
}

export const keyOf = ({ seriesId, minute }: Key): string => `${seriesId}/${minute}`;

/** Keys as two parameters, for `unnest`. */
export const keyColumns = (keys: readonly Key[]): [number[], number[]] => [
  keys.map(({ seriesId }) => seriesId),
  keys.map(({ minute }) => minute),
];

export const rowColumns = (rows: readonly StoredRow[]): [number[], number[], Buffer[]] => [
  ...keyColumns(rows),
  rows.map(({ data }) => data),
];

/**
 * Until the transaction ends, nobody else writes, rolls up or deletes these hosts' telemetry. That is what makes
 * merging safe and keeps a rollup from clearing the mark of data that it did not see.
 */
export async function lockHosts(sql: Queryable, hostIds: readonly string[]): Promise<void> {
  await sql.query(
    `SELECT pg_advisory_xact_lock($1, key)
     FROM (SELECT DISTINCT hashtext(id) AS key FROM unnest($2::text[]) AS id ORDER BY key) AS keys`,
    [advisoryLocks.host, hostIds],
  );
}

/** A damaged row is reported and counts as a gap: it must not stop ingest, rollups or charts for good. */
export function unlessDamaged<Decoded>(
  log: Log,
  { seriesId, minute, data }: StoredRow,
  decode: (data: Buffer, minute: number) => Decoded,
): Decoded | null {
  try {
    return decode(data, minute);
  } catch (error) {
    if (!(error instanceof CodecError)) throw error;
    log.error({ seriesId, minute, cause: error.message }, "A stored row of samples is damaged, and was skipped");
    return null;
  }
}
