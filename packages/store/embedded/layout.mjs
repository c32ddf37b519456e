import { join } from "node:path";

/**
 * Where the embedded database keeps things within the hub's data folder.
 * @param {string} dataFolder
 * @returns {{ database: string, run: string, socket: string }}
 */
export function layoutIn(dataFolder) {
  const run = join(dataFolder, "run");
  return { database: join(dataFolder, "database"), run, socket: join(run, "database.sock") };
}
