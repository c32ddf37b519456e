import { printable } from "@warpwatch/model";
import { applyMissing, type KnownMigration } from "../migrate";
import type { Queryable } from "../pool";
import { liftForeignKeys, sequencesOf, type Table, tablesOf } from "./catalogue";
import { BadBackupError, damaged, type Source, verify } from "./format";
import { type Batch, batchesOf, type Manifest } from "./records";

export interface Backup {
  source: Source;
  manifest: Manifest;
  /** This release's migrations, and those of them that made the backup's tables. */
  known: KnownMigration[];
  schema: KnownMigration[];
}

export function schemaOf({ migrations, release }: Manifest, known: KnownMigration[]): KnownMigration[] {
  const checksums = new Map(migrations.map(({ name, checksum }) => [name, checksum]));
  const schema = known.filter(({ name, checksum }) => checksums.get(name) === checksum);
  if (schema.length === migrations.length) return schema;
  throw new BadBackupError(`is from a newer release of Warpwatch (${printable(release, 40)}): upgrade to restore it`);
}

/** Builds the backup's schema from our own migrations, fills it, and migrates it. For a transaction on an empty database. */
export async function load(sql: Queryable, backup: Backup, afterBatch?: () => Promise<void>): Promise<void> {
  const { source, manifest, known, schema } = backup;
  await applyMissing(sql, schema);
  const tables = await tablesOf(sql, schema);
  const replaceForeignKeys = await liftForeignKeys(sql, tables);
  // A migration may have put rows of its own there.
  await sql.query(`TRUNCATE ${tables.map(({ name }) => name).join(", ")}`);
  for (const { tier, name, from, to } of manifest.partitions) {
    await sql.query("SELECT telemetry.attach_partition($1, $2, $3, $4)", [tier, name, from, to]);
  }
  const targets = new Map(manifest.tables.map((listed) => [listed.name, matching(listed, tables)]));
  if (targets.size !== tables.length) throw damaged("a table is missing");
  for await (const { table, rows } of batchesOf(source)) {
    const target = targets.get(table);
    if (!target || rows.some((row) => row.length !== target.columns.length)) throw damaged("a row fits no table");
    await insert(sql, target, rows);
    await afterBatch?.();
  }
  // Someone may have been writing over the file meanwhile.
  await verify(source);
  await replaceForeignKeys();
  for (const { name } of await sequencesOf(sql, schema)) {
    const last = manifest.sequences.find((sequence) => sequence.name === name)?.last;
    if (last !== undefined) await sql.query("SELECT setval($1, $2)", [name, last]);
  }
  await applyMissing(sql, known);
  await sql.query(`ANALYZE ${(await tablesOf(sql, known)).map(({ name }) => name).join(", ")}`);
}

/** Our own table of that name, with its columns in the backup's order. */
function matching(listed: Manifest["tables"][number], tables: Table[]): Table {
  const table = tables.find(({ name }) => name === listed.name);
  const columns = listed.columns.flatMap((wanted) => table?.columns.find(({ name }) => name === wanted) ?? []);
  if (table && columns.length === listed.columns.length) return { name: table.name, columns };
  throw damaged(`its table ${printable(listed.name, 80)} is not as Warpwatch makes it`);
}

async function insert(sql: Queryable, { name, columns }: Table, rows: Batch["rows"]): Promise<void> {
  await sql.query(
    `INSERT INTO ${name} (${columns.map((column) => column.name).join(", ")}) OVERRIDING SYSTEM VALUE
     SELECT ${columns.map(({ type }, index) => `(value ->> ${index})::${type}`).join(", ")} FROM jsonb_array_elements($1)`,
    [JSON.stringify(rows)],
  );
}
