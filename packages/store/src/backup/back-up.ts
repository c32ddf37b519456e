import { rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UserError } from "@warpwatch/model";
import type pg from "pg";
import { layoutIn } from "../../embedded/layout.mjs";
import { waitForLock } from "../../embedded/lock.mjs";
import { openEmbedded } from "../embedded";
import { appliedAmong, type KnownMigration, migrationsOf } from "../migrate";
import type { Database, Queryable } from "../pool";
import { withConnection } from "../server";
import { findDatabase, type StoreOptions } from "../store";
import { dump } from "./dump";
import { writeWhole } from "./files";
import { encode } from "./format";
import { Mirror } from "./mirror";

export interface BackupOptions extends Omit<StoreOptions, "attach"> {
  /** Gives up, leaving nothing behind. */
  signal?: AbortSignal;
}

export interface Saved {
  file: string;
  bytes: number;
  createdAt: Date;
}

/** Writes the whole database as it is at one moment, whether or not hubs are running. It is not migrated first. */
export async function backUp(options: BackupOptions, file: string): Promise<Saved> {
  try {
    const createdAt = new Date();
    const bytes = await writeWhole(file, (write) =>
      withDatabase(findDatabase({ ...options, attach: true }), (sql, database) =>
        onSnapshot(options, sql, database, async (still) => {
          const migrations = await schemaIn(still, database, options);
          for await (const chunk of encode(dump(still, migrations, createdAt))) {
            options.signal?.throwIfAborted();
            await write(chunk);
          }
        }),
      ),
    );
    return { file, bytes, createdAt };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`Cannot write the backup ${file}: ${messageOf(error)}.`);
  }
}

/** Does some work on one connection to a database, and closes both. */
export async function withDatabase<Result>(
  opening: Promise<Database>,
  work: (sql: pg.Client, database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await opening;
  return withConnection(database, (sql) => work(sql, database)).finally(() => database.close());
}

async function schemaIn(sql: Queryable, { description }: Database, options: BackupOptions): Promise<KnownMigration[]> {
  const migrations = await appliedAmong(sql, migrationsOf(options.packageRoot));
  if (migrations.length > 0) return migrations;
  throw new UserError(`There is nothing to back up: no hub has used ${description}.`);
}

/**
 * Gives `work` a connection on which a long transaction holds up no hub. The embedded database serves one at a time,
 * so a running hub's is copied, and the copy opened in a process of its own.
 */
async function onSnapshot(
  options: BackupOptions,
  sql: Queryable,
  { borrowedFrom }: Database,
  work: (sql: Queryable) => Promise<void>,
): Promise<void> {
  if (borrowedFrom === undefined) return work(sql);
  const { run, database } = layoutIn(borrowedFrom);
  // Root may do this too, and what it leaves when killed must not be in the owner's way.
  const name = `copy${process.geteuid?.() ?? ""}`;
  const dataFolder = join(run, name);
  const clear = (): Promise<void> => rm(dataFolder, { recursive: true, force: true, maxRetries: 5 });
  const lock = await waitForLock(run, name);
  try {
    await clear();
    const mirror = new Mirror(database, layoutIn(dataFolder).database);
    await mirror.update(options.signal);
    await mirror.update(options.signal);
    // While a transaction is open nothing writes, and the files are what a kill would leave, which is safe to open.
    await sql.query("BEGIN");
    await mirror.update(options.signal);
    await sql.query("COMMIT");
    await withDatabase(openEmbedded({ ...options, dataFolder }), work);
  } finally {
    await clear().finally(lock.release);
  }
}
