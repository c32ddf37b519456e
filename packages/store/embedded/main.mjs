// The embedded database's process. It lives exactly as long as its channel to the hub, and says "ready" on it.

import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { adoptRestored, layoutIn } from "./layout.mjs";
import { waitForLock } from "./lock.mjs";
import { SharedSession } from "./session.mjs";
import { listenAt } from "./sockets.mjs";

const TIDY_CHECK_MS = 2000;
const TIDY_AFTER_WAL_BYTES = 32 * 2 ** 20;
const SETTINGS = [
  "timezone=UTC",
  "shared_buffers=64MB",
  "min_wal_size=32MB",
  "max_wal_size=64MB",
  "default_statistics_target=10",
];

/** The last thing that PostgreSQL complained of: PGlite's own errors name no cause. */
let complaint = "";

/**
 * @param {unknown} error
 * @returns {never}
 */
function fail(error) {
  console.error(complaint || (error instanceof Error ? error.message : JSON.stringify(error)));
  process.exit(1);
}

/**
 * @param {string} dataDir
 * @returns {Promise<PGlite>}
 */
function open(dataDir) {
  return PGlite.create({
    dataDir,
    startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ["-c", setting])],
    onStderr(line) {
      const [said, severity] = /\b(FATAL|PANIC): .*/.exec(line) ?? [];
      complaint = said ?? complaint;
      return severity === "PANIC" && fail(line);
    },
  });
}

/**
 * A database gets its name only once it is whole, so a kill at any moment leaves nothing to repair.
 * @param {string} folder
 * @returns {Promise<void>}
 */
async function initialise(folder) {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await open(draft)).close();
  renameSync(draft, folder);
}

/**
 * Stands in for autovacuum and the checkpointer. Every dead row was logged, so the log's growth measures both.
 * @param {PGlite} database
 * @returns {Promise<void>}
 */
async function tidyIfDue(database) {
  const due = await database.query(
    "SELECT FROM pg_control_checkpoint() WHERE pg_current_wal_insert_lsn() - redo_lsn > $1",
    [TIDY_AFTER_WAL_BYTES],
  );
  if (due.rows.length === 0) return;
  await database.exec("VACUUM (ANALYZE)");
  await database.exec("CHECKPOINT");
}

// A service manager signals every process at once, and the hub still has samples to write.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.on("uncaughtException", fail);
process.umask(0o077);

const leaveAtOnce = () => process.exit(0);
process.on("disconnect", leaveAtOnce);
if (!process.connected) leaveAtOnce();

const layout = layoutIn(process.argv[2] ?? fail(new Error("no data folder was given")));
// Held until this process ends. The child of a killed hub may still be closing.
await waitForLock(layout.run, "database");
adoptRestored(layout);
if (!existsSync(layout.database)) await initialise(layout.database);
if (!existsSync(`${layout.database}/PG_VERSION`)) fail(new Error(`${layout.database} holds no database`));
// A copy that was put back may be open to others.
chmodSync(layout.database, 0o700);
const database = await open(layout.database);
const session = new SharedSession(database);

/** @type {Set<import("node:net").Socket>} */
const clients = new Set();
const server = createServer((client) => {
  clients.add(client.on("close", () => clients.delete(client)));
  session.serve(client).catch(fail);
});
await listenAt(server, layout.socket);

/** @returns {void} */
function leave() {
  server.close();
  for (const client of clients) client.destroy();
  session.inTurn(() => database.close().then(() => process.exit(0))).catch(fail);
}

process.off("disconnect", leaveAtOnce).on("disconnect", leave);
process.send?.("ready", () => {});

while (!existsSync(layout.restored)) {
  await sleep(TIDY_CHECK_MS);
  await session.inTurn(() => tidyIfDue(database));
}
console.error("it made way for a restored backup");
leave();
