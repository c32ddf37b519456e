import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";

/** @typedef {Record<"database" | "restored" | "replaced" | "backups" | "run" | "socket", string>} Layout */

/**
 * Where the embedded database keeps things within the hub's data folder.
 * @param {string} dataFolder
 * @returns {Layout}
 */
export function layoutIn(dataFolder) {
  const run = join(dataFolder, "run");
  const database = join(dataFolder, "database");
  return {
    database,
    restored: `${database}.restored`,
    replaced: `${database}.replaced`,
    backups: join(dataFolder, "backups"),
    run,
    socket: join(run, "database.sock"),
  };
}

/**
 * Puts a restored database in the old one's place, for the holder of the database's lock. If that is killed halfway,
 * the next one finishes.
 * @param {Layout} layout
 * @returns {void}
 */
export function adoptRestored({ database, restored, replaced }) {
  if (!existsSync(restored)) return;
  if (existsSync(database)) renameSync(database, replaced);
  renameSync(restored, database);
}
