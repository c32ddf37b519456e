// What a database holds, as PostgreSQL's catalogue has it. Every name that a backup or restore puts in SQL is from here.

import type { KnownMigration } from "../migrate";
import type { Queryable } from "../pool";
import type { Manifest } from "./records";

export interface Table {
  /** With its schema, and quoted for SQL, as are its columns. */
  name: string;
  columns: { name: string; type: string }[];
}

const NAMING = /(?:TABLE|VIEW|SEQUENCE|TYPE|FUNCTION|RENAME TO)(?: IF NOT EXISTS)? (?:"?public"?\.)?"?(\w+)/gi;

/** What migrations have named in the schema `public`. Whatever else is there is somebody else's, and left alone. */
const namesIn = (migrations: KnownMigration[]): string[] =>
  migrations.flatMap(({ script }) => [...script.matchAll(NAMING)].map(([, name = ""]) => name));

const RELATION = "format('%s.%I', relnamespace::regnamespace, relname)";
const IS_OURS = `(relnamespace = to_regnamespace('telemetry') OR relnamespace = 'public'::regnamespace AND relname = ANY ($1))`;

/** Partitions are read and written through their tables. One that expiry has detached is left out. */
export async function tablesOf(sql: Queryable, migrations: KnownMigration[]): Promise<Table[]> {
  const { rows } = await sql.query<Table>(
    `SELECT ${RELATION} AS name,
       (SELECT json_agg(json_build_object('name', quote_ident(attname), 'type', format_type(atttypid, atttypmod)) ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
     FROM pg_class WHERE ${IS_OURS} AND relkind IN ('r', 'p') AND NOT relispartition AND relname !~ '_[0-9]{8}$'
     ORDER BY 1`,
    [namesIn(migrations)],
  );
  return rows;
}

export async function partitionsOf(sql: Queryable): Promise<Manifest["partitions"]> {
  const { rows } = await sql.query<Manifest["partitions"][number]>(
    `SELECT parent.relname::text AS tier, child.relname::text AS name, bounds[1]::int AS "from", bounds[2]::int AS "to"
     FROM pg_inherits JOIN pg_class AS child ON child.oid = inhrelid JOIN pg_class AS parent ON parent.oid = inhparent,
       regexp_match(pg_get_expr(child.relpartbound, child.oid), '([0-9-]+)[^0-9-]+([0-9-]+)') AS bounds
     WHERE parent.relkind = 'p' AND parent.relnamespace = 'telemetry'::regnamespace ORDER BY 2`,
  );
  return rows;
}

/** `last` is null for one that has given no number yet. */
export async function sequencesOf(
  sql: Queryable,
  migrations: KnownMigration[],
): Promise<{ name: string; last: string | null }[]> {
  const { rows } = await sql.query<{ name: string; last: string | null }>(
    `WITH ours AS (SELECT oid FROM pg_class WHERE ${IS_OURS})
     SELECT ${RELATION} AS name, pg_sequence_last_value(oid)::text AS last FROM pg_class
     WHERE relkind = 'S' AND oid IN (
       SELECT oid FROM ours
       UNION SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refobjid IN (SELECT oid FROM ours))
     ORDER BY 1`,
    [namesIn(migrations)],
  );
  return rows;
}

/** Drops the foreign keys of some tables, so that rows can come in any order. Gives the step that puts them back. */
export async function liftForeignKeys(sql: Queryable, tables: Table[]): Promise<() => Promise<void>> {
  const { rows } = await sql.query<{ lift: string; replace: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS lift,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS replace
     FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND conrelid = ANY ($1::text[]::regclass[])`,
    [tables.map(({ name }) => name)],
  );
  for (const { lift } of rows) await sql.query(lift);
  return async () => {
    for (const { replace } of rows) await sql.query(replace);
  };
}

/** The user who first migrated the database. */
export async function ownerOf(sql: Queryable): Promise<string | undefined> {
  const { rows } = await sql.query<{ tableowner: string }>(
    "SELECT tableowner FROM pg_tables WHERE schemaname = 'public' AND tablename = '_prisma_migrations'",
  );
  return rows[0]?.tableowner;
}

/** Drops all that these migrations made, and their ledger. */
export async function dropSchema(sql: Queryable, migrations: KnownMigration[]): Promise<void> {
  const { rows } = await sql.query<{ kind: string; name: string }>(
    `SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END AS kind,
       ${RELATION} AS name
     FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname = ANY ($1) AND relkind IN ('r', 'p', 'S', 'v', 'm')
     UNION ALL SELECT 'TYPE', oid::regtype::text
     FROM pg_type WHERE typnamespace = 'public'::regnamespace AND typname = ANY ($1) AND typtype = 'e'
     UNION ALL SELECT 'FUNCTION', oid::regprocedure::text
     FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND proname = ANY ($1)`,
    [namesIn(migrations)],
  );
  await sql.query("DROP SCHEMA telemetry CASCADE; DROP TABLE public._prisma_migrations");
  for (const { kind, name } of rows) await sql.query(`DROP ${kind} IF EXISTS ${name} CASCADE`);
}
