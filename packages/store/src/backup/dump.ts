import { VERSION } from "@warpwatch/model";
import type { KnownMigration } from "../migrate";
import type { Queryable } from "../pool";
import { partitionsOf, sequencesOf, type Table, tablesOf } from "./catalogue";
import type { Batch, Manifest } from "./records";

const BATCH_CHARACTERS = 2 ** 20;
const FETCH_ROWS = { first: 16, most: 2000 };

/** Values have one spelling whatever the server's settings, and a long transaction is left to finish. */
export const PORTABLE_SETTINGS = `
  SET LOCAL timezone = 'UTC'; SET LOCAL datestyle = 'ISO'; SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex';
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`;

/** A backup's records, all from one snapshot. */
export async function* dump(sql: Queryable, migrations: KnownMigration[], createdAt: Date): AsyncGenerator<unknown> {
  const tables = await tablesOf(sql, migrations);
  await sql.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${PORTABLE_SETTINGS}`);
  // Taken before the snapshot, the locks keep expiry from dropping a partition that is part of it.
  await sql.query(`LOCK TABLE ${tables.map(({ name }) => name).join(", ")} IN ACCESS SHARE MODE`);
  yield {
    createdAt: createdAt.toISOString(),
    release: VERSION,
    migrations: migrations.map(({ name, checksum }) => ({ name, checksum })),
    partitions: await partitionsOf(sql),
    sequences: (await sequencesOf(sql, migrations)).flatMap(({ name, last }) => (last === null ? [] : { name, last })),
    tables: tables.map(({ name, columns }) => ({ name, columns: columns.map((column) => column.name) })),
  } satisfies Manifest;
  let rowCount = 0;
  for (const table of tables) {
    for await (const rows of rowsOf(sql, table)) {
      rowCount += rows.length;
      yield { table: table.name, rows } satisfies Batch;
    }
  }
  await sql.query("COMMIT");
  yield { rowCount };
}

/** About a MiB at a time, however wide the rows are. */
async function* rowsOf(sql: Queryable, { name, columns }: Table): AsyncGenerator<Batch["rows"]> {
  const values = columns.map((column) => `${column.name}::text`).join(", ");
  await sql.query(`DECLARE backup NO SCROLL CURSOR FOR SELECT ${values} FROM ${name}`);
  for (let count = FETCH_ROWS.first; ; ) {
    const { rows } = await sql.query<(string | null)[]>({ text: `FETCH ${count} FROM backup`, rowMode: "array" });
    let batch: Batch["rows"] = [];
    let held = 0;
    let widest = 1;
    for (const row of rows) {
      const width = row.reduce((sum, value) => sum + (value?.length ?? 0), 0);
      widest = Math.max(widest, width);
      held += width;
      batch.push(row);
      if (held < BATCH_CHARACTERS) continue;
      yield batch;
      batch = [];
      held = 0;
    }
    if (batch.length > 0) yield batch;
    if (rows.length < count) break;
    count = Math.min(FETCH_ROWS.most, Math.ceil(BATCH_CHARACTERS / widest));
  }
  await sql.query("CLOSE backup");
}
