import { resolve } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { withRestoreAdvice } from "./backup/daily-files";
import { attachEmbedded, openEmbedded } from "./embedded";
import { OtherReleaseError } from "./errors";
import { Fence } from "./fence";
import { PrismaClient } from "./generated/client";
import { Leases } from "./leases";
import type { Log } from "./log";
import { migrate } from "./migrate";
import { type Database, openPool } from "./pool";
import { serverAt, withConnection } from "./server";
import { openTelemetry, type Telemetry } from "./telemetry";
import { UsageStore } from "./usage";

export interface StoreOptions {
  /** Without it, the embedded database in `dataFolder` is used. */
  databaseUrl?: string | undefined;
  dataFolder: string;
  /** The folder with Warpwatch's package.json. */
  packageRoot: string;
  log: Log;
  /** Share an existing embedded database with its hub, if that is running. */
  attach?: boolean;
}

export interface Store {
  kind: Database["kind"];
  /** Where the embedded database is. Null with a server. */
  dataFolder: string | null;
  prisma: PrismaClient;
  leases: Leases;
  telemetry: Telemetry;
  usage: UsageStore;
  /** Resolves when a restore has replaced the database. From then on every call fails: open another store. */
  replaced: Promise<void>;
  ping(): Promise<void>;
  close(): Promise<void>;
}

/** Connects and migrates. Whatever the user can put right is a UserError. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const database = await findDatabase(options);
  const fence = await prepare(database, options).catch(async (error: unknown) => {
    await database.close();
    const mayBeDamage = database.kind === "embedded" && !(error instanceof OtherReleaseError);
    throw mayBeDamage ? await withRestoreAdvice(error, resolve(options.dataFolder)) : error;
  });
  const pool = openPool(database, fence);
  const prisma = new PrismaClient({
    adapter: new PrismaPg(pool),
    // On the embedded database a transaction waits for all others.
    transactionOptions: { maxWait: 20_000, timeout: 30_000 },
  });
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await prisma.$disconnect();
    await pool.end();
    await database.close();
  };
  return {
    kind: database.kind,
    dataFolder: database.kind === "embedded" ? resolve(options.dataFolder) : null,
    prisma,
    leases: new Leases(pool),
    telemetry: openTelemetry(pool, options.log),
    usage: new UsageStore(pool),
    replaced: fence.replaced,
    ping: async () => void (await pool.query("SELECT 1")),
    close: () => (closed ??= close()),
  };
}

export async function findDatabase(options: StoreOptions): Promise<Database> {
  if (options.databaseUrl) return serverAt(options.databaseUrl);
  return options.attach ? attachEmbedded(options) : openEmbedded(options);
}

function prepare(database: Database, { packageRoot, log }: StoreOptions): Promise<Fence> {
  return withConnection(database, async (sql) => {
    const migrations = await migrate(sql, packageRoot);
    if (migrations.length > 0) log.info({ migrations }, "Migrated the database");
    return Fence.around(sql);
  });
}
