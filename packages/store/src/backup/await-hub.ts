import { setTimeout as sleep } from "node:timers/promises";
import type { Database, Queryable } from "../pool";
import { withConnection } from "../server";

const PATIENCE_MS = 30_000;
const PAUSE_MS = 1000;

/** Only running hubs hold leases, and a restore leaves none. */
export async function hasHub(sql: Queryable): Promise<boolean> {
  return (await sql.query("SELECT FROM leases WHERE expires_at > now() LIMIT 1")).rowCount === 1;
}

/** Gives a hub a while to come back after a restore, so that a script's next request finds the restored fleet. */
export async function awaitHub(database: Database): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  // The last pause counts too: a hub takes its lease a moment before it answers requests.
  for (let isBack = false; !isBack && performance.now() < deadline; await sleep(PAUSE_MS)) {
    isBack = await withConnection(database, hasHub).catch(() => false);
  }
}
