import { createLog, type Log } from "@warpwatch/hub";
import type { StoreOptions } from "@warpwatch/store";
import { packageRoot } from "../package-root";

/** The database that a command of administration means. */
export const storeOptionsOf = (dataFolder: string): StoreOptions & { log: Log } => ({
  databaseUrl: process.env.DATABASE_URL || undefined,
  dataFolder,
  packageRoot,
  log: createLog("error"),
});

/** Says which that is, since sudo drops DATABASE_URL and an embedded database may be left from before a move. */
export const databaseNameOf = (dataFolder: string): string =>
  process.env.DATABASE_URL ? "the PostgreSQL of DATABASE_URL" : `the embedded database in ${dataFolder}`;
