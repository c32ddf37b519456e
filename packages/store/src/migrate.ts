import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, printable, UserError } from "@warpwatch/model";
import { hasCode, OtherReleaseError } from "./errors";
import { advisoryLocks } from "./locks";
import type { Queryable } from "./pool";

export interface Migration {
  name: string;
  checksum: string;
}

export interface KnownMigration extends Migration {
  script: string;
}

const adviceByCode: Record<string, string> = {
  "42501": "Make the user in DATABASE_URL the owner of the database",
  "42P06": "Give Warpwatch an empty database of its own",
  "42P07": "Give Warpwatch an empty database of its own",
  "42710": "Give Warpwatch an empty database of its own",
};

/** Prisma's own table, so that its tools recognise the database. */
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Applies what is missing, all or nothing, and gives its names. After a failure, close the connection. */
export async function migrate(sql: Queryable, packageRoot: string): Promise<string[]> {
  try {
    await beginMigrating(sql);
    const names = await applyMissing(sql, migrationsOf(packageRoot));
    await sql.query("COMMIT");
    return names;
  } catch (error) {
    if (error instanceof UserError) throw error;
    const advice = Object.entries(adviceByCode).find(([code]) => hasCode(error, code))?.[1];
    throw new UserError(`Cannot set up the database: ${messageOf(error)}. ${advice ?? "Nothing was changed"}.`);
  }
}

export async function beginMigrating(sql: Queryable): Promise<void> {
  await sql.query("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = public");
  await sql.query("SELECT pg_advisory_xact_lock($1, 0)", [advisoryLocks.migration]);
}

/** Within a transaction from `beginMigrating`. Gives the names applied. */
export async function applyMissing(sql: Queryable, wanted: KnownMigration[]): Promise<string[]> {
  const applied = await appliedAmong(sql, wanted);
  await sql.query(CREATE_LEDGER);
  const missing = wanted.filter((migration) => !applied.includes(migration));
  for (const { name, checksum, script } of missing) {
    await sql.query(script);
    await sql.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
  return missing.map(({ name }) => name);
}

/** Those that the database has had. Throws if it has had any other. */
export async function appliedAmong(sql: Queryable, known: KnownMigration[]): Promise<KnownMigration[]> {
  const ledger = await sql.query("SELECT WHERE to_regclass('public._prisma_migrations') IS NOT NULL");
  if (ledger.rowCount === 0) return [];
  const { rows } = await sql.query<Migration>(
    "SELECT migration_name AS name, checksum FROM public._prisma_migrations WHERE rolled_back_at IS NULL",
  );
  for (const migration of rows) checkKnown(migration, known);
  return known.filter(({ name }) => rows.some((migration) => migration.name === name));
}

export function migrationsOf(packageRoot: string): KnownMigration[] {
  const folder = join(packageRoot, "prisma/migrations");
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => {
      const script = readFileSync(join(folder, name, "migration.sql"), "utf8");
      return { name, script, checksum: createHash("sha256").update(script).digest("hex") };
    });
}

function checkKnown({ name, checksum }: Migration, known: Migration[]): void {
  const ours = known.find((migration) => migration.name === name);
  if (!ours) {
    throw new OtherReleaseError(
      `The database is from a newer release of Warpwatch, or from another program (migration ${printable(name, 255)}). ` +
        "It was left untouched: upgrade Warpwatch, or use another database.",
    );
  }
  if (ours.checksum !== checksum) {
    throw new OtherReleaseError(
      `Migration ${name} differs from the one that this database was made with. ` +
        "It was left untouched: reinstall Warpwatch, or use another database.",
    );
  }
}
