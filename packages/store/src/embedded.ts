import { chmodSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "@warpwatch/model";
import { layoutIn } from "../embedded/layout.mjs";
import { findHolder, tryLock } from "../embedded/lock.mjs";
import { reach, withAddress } from "../embedded/sockets.mjs";
import { withRestoreAdvice } from "./backup/daily-files";
import { type ProcessOptions, runEmbedded } from "./embedded-process";
import { hasCode, OtherReleaseError } from "./errors";
import type { Database } from "./pool";

const HUB_LOCK = "hub";
const JOIN_ATTEMPTS = 600;
/** The major version of PostgreSQL that PGlite is. */
const POSTGRESQL_VERSION = 19;

/** Opens the database in a data folder for the one hub that may use it, making both if need be. */
export async function openEmbedded(options: ProcessOptions): Promise<Database> {
  const dataFolder = resolve(options.dataFolder);
  checkOwner(dataFolder);
  const lock = await inFolder(dataFolder, (run) => tryLock(run, HUB_LOCK));
  if (!lock) {
    throw new UserError(`Another hub is using ${dataFolder}. Stop it, or give this one its own folder with --data.`);
  }
  try {
    const stop = await start({ ...options, dataFolder });
    return databaseIn(dataFolder, () => stop().finally(lock.release));
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** Joins the database of a running hub, or opens it for a moment when none runs. */
export async function attachEmbedded(options: ProcessOptions): Promise<Database> {
  const dataFolder = resolve(options.dataFolder);
  const layout = layoutIn(dataFolder);
  if (!holdsDatabase(dataFolder)) {
    throw new UserError(`${dataFolder} holds no database. Name the hub's folder with --data, or set DATABASE_URL.`);
  }
  if (!existsSync(layout.run)) checkOwner(dataFolder);
  for (let attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
    const borrowed = await databaseOfHub(dataFolder);
    if (!borrowed) {
      checkOwner(dataFolder);
      return databaseIn(dataFolder, await start({ ...options, dataFolder }));
    }
    if ((await reach(layout.socket))?.destroy()) return borrowed;
    await sleep(100);
  }
  throw new UserError(`The hub that uses ${dataFolder} has not opened its database. See that hub's log.`);
}

/** The database of the hub that runs in a folder, whether or not it is open yet; or null when none runs. */
export async function databaseOfHub(dataFolder: string): Promise<Database | null> {
  const hub = await inFolder(dataFolder, (run) => findHolder(run, HUB_LOCK));
  return hub?.destroy() ? { ...databaseIn(dataFolder, async () => {}), borrowedFrom: dataFolder } : null;
}

export function holdsDatabase(dataFolder: string): boolean {
  const { database, restored } = layoutIn(dataFolder);
  try {
    return [database, restored].some((path) => statSync(path, { throwIfNoEntry: false }));
  } catch (error) {
    throw unusable(dataFolder, error);
  }
}

async function start(options: ProcessOptions): Promise<() => Promise<void>> {
  const { dataFolder } = options;
  checkVersion(dataFolder);
  return runEmbedded(options).catch(async (error: unknown) => {
    throw await withRestoreAdvice(error, dataFolder);
  });
}

export function checkVersion(dataFolder: string): void {
  let version: number;
  try {
    version = Number(readFileSync(join(layoutIn(dataFolder).database, "PG_VERSION"), "utf8"));
  } catch {
    // The database's process makes what is missing, and says what is wrong.
    return;
  }
  if (version > POSTGRESQL_VERSION) {
    throw new OtherReleaseError(
      `The database in ${dataFolder} is from a newer release of Warpwatch. It was left untouched: upgrade Warpwatch.`,
    );
  }
}

/** Root would leave files in another user's database that its owner's hub cannot open. */
export function checkOwner(dataFolder: string): void {
  const { database, run } = layoutIn(dataFolder);
  // `run` still tells whose it is after a database has been moved away.
  const witness = [database, run].find(existsSync);
  const owner = process.geteuid?.() === 0 && witness ? statSync(witness).uid : 0;
  if (owner === 0) return;
  throw new UserError(`The database in ${dataFolder} is another user's. Run this as its owner: sudo -u '#${owner}' …`);
}

/** Does some work with the folder of the sockets and locks. */
export async function inFolder<Result>(dataFolder: string, work: (run: string) => Promise<Result>): Promise<Result> {
  const { run } = layoutIn(dataFolder);
  try {
    mkdirSync(run, { recursive: true, mode: 0o700 });
    // Whoever reaches the socket is the database's superuser. The data folder itself may be shared, and is left alone.
    chmodSync(run, 0o700);
    return await work(run);
  } catch (error) {
    throw unusable(dataFolder, error);
  }
}

function unusable(dataFolder: string, error: unknown): UserError {
  const advice = hasCode(error, "EACCES") || hasCode(error, "EPERM") ? "Run this as its owner, or name" : "Name";
  return new UserError(
    `Cannot use ${dataFolder} (${messageOf(error)}). ${advice} a local folder of yours with --data.`,
  );
}

function databaseIn(dataFolder: string, close: () => Promise<void>): Database {
  const stream = (): Socket => new FixedSocket(layoutIn(dataFolder).socket);
  return {
    kind: "embedded",
    description: `the embedded database in ${dataFolder}`,
    // Spelled out, since pg fills what is missing from the PG… variables.
    connection: { stream, user: "postgres", database: "postgres", ssl: false, max: 4, idleTimeoutMillis: 0 },
    close,
  };
}

/** Connects to one path, however long, whatever address pg asks for. */
class FixedSocket extends Socket {
  constructor(private readonly path: string) {
    super();
  }

  override connect(): this {
    return withAddress(this.path, (address) => super.connect(address));
  }
}
