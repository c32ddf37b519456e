// A restore turns the database back, but not the hosts, nor what has been done on them.

import { VERSION } from "@warpwatch/model";
import type { KnownMigration } from "../migrate";
import type { Queryable } from "../pool";
import { tablesOf } from "./catalogue";
import type { Backup } from "./load";

type Row = Record<string, unknown>;

/** What the replaced database knows of the time since the backup. */
export interface Hindsight {
  hosts: Row[];
  schedules: Row[];
}

export const noHindsight: Hindsight = { hosts: [], schedules: [] };

export async function hindsightOf(sql: Queryable, migrations: KnownMigration[]): Promise<Hindsight> {
  const tables = await tablesOf(sql, migrations);
  const rowsOf = async (name: string): Promise<Row[]> => {
    if (!tables.some((table) => table.name === name)) return [];
    const { rows } = await sql.query<{ row: Row }>(`SELECT to_jsonb(whole) AS row FROM ${name} AS whole`);
    return rows.map(({ row }) => row);
  };
  return { hosts: await rowsOf("public.hosts"), schedules: await rowsOf("public.run_schedules") };
}

/** Fits a loaded backup to the present. Gives the names of the hosts that were kept although it lacks them. */
export async function settle(sql: Queryable, backup: Backup, { hosts, schedules }: Hindsight): Promise<string[]> {
  await sql.query("DELETE FROM leases; UPDATE hosts SET owner_hub_id = NULL");
  // It may well have finished since, and must not load the GPUs a second time.
  await sql.query(
    `UPDATE runs SET state = 'cancelled', cancelled_by = 'restore'
     WHERE ended_at IS NULL AND cancelled_by IS NULL AND start_at <= now()`,
  );
  await sql.query(
    `UPDATE run_schedules AS restored SET next_at = since.next_at
     FROM jsonb_populate_recordset(NULL::run_schedules, $1) AS since
     WHERE (since.id, since.cron, since.time_zone) = (restored.id, restored.cron, restored.time_zone)
       AND since.next_at > restored.next_at`,
    [JSON.stringify(schedules)],
  );
  const kept = await keepNewHosts(sql, backup, hosts);
  const { createdAt, release } = backup.manifest;
  await sql.query(
    `INSERT INTO audit_entries (actor_kind, actor, action, target, details)
     VALUES ('local', 'command line', 'Restore a backup', $1, $2)`,
    [createdAt, { madeBy: release, restoredBy: VERSION, keptHosts: kept.length }],
  );
  return kept;
}

/** An agent that the hub does not know exits for good. Hosts are kept only if the backup is of the same fleet. */
async function keepNewHosts(sql: Queryable, { manifest, known }: Backup, hosts: Row[]): Promise<string[]> {
  const [example] = hosts;
  const table = (await tablesOf(sql, known)).find(({ name }) => name === "public.hosts");
  if (!example || !table) return [];
  const columns = table.columns.flatMap(({ name }) => (name in example && name !== "owner_hub_id" ? name : []));
  const { rows } = await sql.query<{ name: string }>(
    `WITH since AS (SELECT * FROM jsonb_populate_recordset(NULL::hosts, $1))
     INSERT INTO hosts (${columns.join(", ")}) SELECT ${columns.join(", ")} FROM since
     WHERE enrolled_at >= $2 AND retired_at IS NULL AND EXISTS (SELECT FROM since JOIN hosts USING (id))
     ON CONFLICT DO NOTHING RETURNING name`,
    [JSON.stringify(hosts), manifest.createdAt],
  );
  return rows.map(({ name }) => name).sort();
}
