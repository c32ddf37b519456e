import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "@warpwatch/model";
import { adoptRestored, layoutIn } from "../../embedded/layout.mjs";
import { tryLock } from "../../embedded/lock.mjs";
import {
  attachEmbedded,
  checkOwner,
  checkVersion,
  databaseOfHub,
  holdsDatabase,
  inFolder,
  openEmbedded,
} from "../embedded";
import { OtherReleaseError } from "../errors";
import { shutOutHubs } from "../fence";
import { appliedAmong, beginMigrating, migrationsOf } from "../migrate";
import { serverAt, withConnection } from "../server";
import { type Hindsight, hindsightOf, noHindsight, settle } from "./aftermath";
import { awaitHub, hasHub } from "./await-hub";
import { type BackupOptions, backUp, withDatabase } from "./back-up";
import { dropSchema, ownerOf } from "./catalogue";
import { stampOf } from "./daily-files";
import { PORTABLE_SETTINGS } from "./dump";
import { pathsIn, requireRoom, sync, withSource } from "./files";
import { BadBackupError, verify } from "./format";
import { type Backup, load, schemaOf } from "./load";
import { manifestOf } from "./records";

/** The embedded database has no checkpointer, and its log would grow as large as the data. */
const BATCHES_PER_CHECKPOINT = 64;
/** More than an empty embedded database takes on disk, or a batch adds to it. */
const STEP_BYTES = 64 * 2 ** 20;

export interface RestoreOptions extends Omit<BackupOptions, "signal"> {
  /** Back up what is replaced, in the data folder. */
  keepReplaced: boolean;
}

export interface Restored {
  /** When the backup was made. */
  createdAt: Date;
  /** A backup of what was replaced, or the folder of a database that could not be read. Null if nothing was kept. */
  replaced: string | null;
  /** Hosts that enrolled after the backup was made, by name. */
  keptHosts: string[];
}

type Outcome = Omit<Restored, "createdAt">;

/** Replaces the database with a backup, all or nothing, whether or not hubs are running. */
export async function restore(given: RestoreOptions, file: string): Promise<Restored> {
  const options = { ...given, dataFolder: resolve(given.dataFolder) };
  try {
    return await withSource(file, async (source) => {
      await verify(source);
      const manifest = await manifestOf(source);
      const known = migrationsOf(options.packageRoot);
      const backup = { source, manifest, known, schema: schemaOf(manifest, known) };
      const { databaseUrl } = options;
      const outcome = await (databaseUrl ? onServer(databaseUrl, options, backup) : onEmbedded(options, backup));
      return { createdAt: new Date(manifest.createdAt), ...outcome };
    });
  } catch (error) {
    if (error instanceof BadBackupError) throw new UserError(`${file} ${error.message}. Nothing was changed.`);
    throw error instanceof UserError ? error : new UserError(`Cannot restore ${file}: ${messageOf(error)}.`);
  }
}

/** One transaction drops the old and builds the new. */
async function onServer(databaseUrl: string, options: RestoreOptions, backup: Backup): Promise<Outcome> {
  const database = serverAt(databaseUrl);
  let hadHub = false;
  const outcome = await withConnection(database, async (sql) => {
    await appliedAmong(sql, backup.known);
    const connectionCount = await shutOutHubs(sql);
    await beginMigrating(sql);
    await sql.query(PORTABLE_SETTINGS);
    const old = await appliedAmong(sql, backup.known);
    let replaced: string | null = null;
    let hindsight = noHindsight;
    if (old.length > 0) {
      hadHub = connectionCount > 0 && (await hasHub(sql));
      hindsight = await hindsightOf(sql, old);
      replaced = await keep(options).catch((error: unknown) => {
        throw new UserError(
          `Nothing was changed, since what would be replaced could not be kept. ${messageOf(error)} ` +
            "Name another folder for it with --data, or give --discard-replaced.",
        );
      });
      const owner = await ownerOf(sql);
      await dropSchema(sql, old);
      // What a superuser made in their own name would be closed to the hubs.
      await sql.query("SELECT set_config('role', $1, true)", [owner]);
    }
    await load(sql, backup);
    const keptHosts = await settle(sql, backup, hindsight);
    await sql.query("COMMIT");
    return { replaced, keptHosts };
  });
  if (hadHub) await awaitHub(database);
  return outcome;
}

/** The new database is built beside the old, which a hub goes on using, and then takes its place. */
async function onEmbedded(options: RestoreOptions, backup: Backup): Promise<Outcome> {
  const { dataFolder } = options;
  const layout = layoutIn(dataFolder);
  checkOwner(dataFolder);
  checkVersion(dataFolder);
  const lock = await inFolder(dataFolder, (run) => tryLock(run, "restore"));
  if (!lock) throw new UserError(`Another restore into ${dataFolder} is under way.`);
  const workshop = join(layout.run, "restore");
  const clear = (): Promise<void> => rm(workshop, { recursive: true, force: true, maxRetries: 5 });
  try {
    await clear();
    await finishSwap(dataFolder, true);
    const { old, keptHosts } = await build(options, workshop, backup);
    const built = layoutIn(workshop).database;
    for (const path of [...(await pathsIn(built)), "."]) await sync(join(built, path));
    const ofHub = await databaseOfHub(dataFolder);
    // From this step on, the restore is finished by whoever opens the database next.
    await rename(built, layout.restored);
    const aside = await finishSwap(dataFolder, old.mustKeepFolder);
    if (ofHub) await awaitHub(ofHub);
    return { replaced: old.replaced ?? aside, keptHosts };
  } finally {
    await clear().finally(lock.release);
  }
}

interface Old {
  hindsight: Hindsight;
  replaced: string | null;
  /** It could not be read, or not be backed up. */
  mustKeepFolder: boolean;
}

async function build(
  options: RestoreOptions,
  workshop: string,
  backup: Backup,
): Promise<{ old: Old; keptHosts: string[] }> {
  // A hub whose disk fills up stops storing, and may be running.
  const leaveRoom = (): Promise<void> => requireRoom(options.dataFolder, STEP_BYTES);
  await leaveRoom();
  const database = await openEmbedded({ ...options, dataFolder: workshop });
  try {
    await withConnection(database, async (sql) => {
      let batchCount = 0;
      await beginMigrating(sql);
      await load(sql, backup, async () => {
        await leaveRoom();
        if (++batchCount % BATCHES_PER_CHECKPOINT === 0) await sql.query("CHECKPOINT");
      });
      await sql.query("COMMIT");
    });
    const old = await takeLeaveOfOld(options, backup);
    const keptHosts = await withConnection(database, (sql) => settle(sql, backup, old.hindsight));
    return { old, keptHosts };
  } finally {
    await database.close();
  }
}

async function takeLeaveOfOld(options: RestoreOptions, { known }: Backup): Promise<Old> {
  const old: Old = { hindsight: noHindsight, replaced: null, mustKeepFolder: false };
  if (!holdsDatabase(options.dataFolder)) return old;
  const keepFolder = (error: unknown): void => {
    if (error instanceof OtherReleaseError) throw error;
    old.mustKeepFolder = true;
  };
  old.replaced = (await keep(options).catch(keepFolder)) ?? null;
  // Last of all, since hosts may still be enrolling with a running hub.
  await withDatabase(attachEmbedded(options), async (sql) => {
    old.hindsight = await hindsightOf(sql, await appliedAmong(sql, known));
  }).catch(keepFolder);
  return old;
}

async function keep(options: RestoreOptions): Promise<string | null> {
  if (!options.keepReplaced) return null;
  const { backups } = layoutIn(options.dataFolder);
  await mkdir(backups, { recursive: true, mode: 0o700 });
  for (let at = Date.now(); ; at += 1000) {
    const file = join(backups, `replaced-${stampOf(new Date(at))}.backup`);
    if (!existsSync(file)) return (await backUp(options, file)).file;
  }
}

/** Sees a restored database into its place, and the old folder out of the way. Gives where that was kept. */
async function finishSwap(dataFolder: string, keepFolder: boolean): Promise<string | null> {
  const layout = layoutIn(dataFolder);
  await makeWay(dataFolder);
  await sync(dataFolder);
  if (!existsSync(layout.replaced)) return null;
  const aside = keepFolder ? `${layout.database}-${stampOf(new Date())}.old` : null;
  await (aside ? rename(layout.replaced, aside) : rm(layout.replaced, { recursive: true }));
  return aside;
}

/** A running database sees the restored one and leaves. Its successor, or else this process, swaps them. */
async function makeWay(dataFolder: string): Promise<void> {
  const layout = layoutIn(dataFolder);
  while (existsSync(layout.restored)) {
    const lock = await tryLock(layout.run, "database");
    if (!lock) continue;
    try {
      adoptRestored(layout);
    } finally {
      lock.release();
    }
  }
}
