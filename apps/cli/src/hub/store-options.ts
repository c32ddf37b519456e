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
