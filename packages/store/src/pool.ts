import { Socket } from "node:net";
import pg from "pg";
import type { Fence } from "./fence";

/** Somewhere to connect to: a PostgreSQL server or the embedded database. */
export interface Database {
  kind: "embedded" | "postgresql";
  /** Names it in messages, without a password. */
  description: string;
  connection: pg.PoolConfig;
  /** The data folder, when this is the embedded database of a running hub. */
  borrowedFrom?: string;
  close(): Promise<void>;
}

export type Queryable = Pick<pg.ClientBase, "query">;

const CONNECT_TIMEOUT_MS = 10_000;
/** Longer than the statement timeout, so it ends only connections whose server has gone silent. */
const SILENCE_TIMEOUT_MS = 35_000;

// Prisma's adapter reads and writes times as if the session were in UTC.
const SESSION_SETTINGS = `
  SET timezone = 'UTC'; SET datestyle = 'ISO'; SET extra_float_digits = 1; SET jit = off;
  SET statement_timeout = '30s'; SET idle_in_transaction_session_timeout = '30s'`;

/** A broken connection also fails the query that uses it, which is where it is handled. */
const ignore = (): void => {};

export async function connectOnce({ connection }: Database): Promise<pg.Client> {
  const client = new pg.Client({ connectionTimeoutMillis: CONNECT_TIMEOUT_MS, ...connection });
  await client.on("error", ignore).connect();
  return client;
}

export function openPool({ kind, connection }: Database, fence: Fence): pg.Pool {
  const pool = new pg.Pool({
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    ...connection,
    async onConnect(client) {
      client.on("error", ignore);
      socketOf(client)?.on("timeout", () => socketOf(client)?.destroy());
      limitSilence(client, SILENCE_TIMEOUT_MS);
      // The embedded database is one session, set up by its own process.
      if (kind === "postgresql") await client.query(SESSION_SETTINGS);
      await fence.admit(client);
    },
  });
  // pg's own query_timeout would hand a connection back to the pool with its transaction still open.
  pool.on("acquire", (client) => limitSilence(client, SILENCE_TIMEOUT_MS));
  pool.on("release", (_error, client) => limitSilence(client, 0));
  return pool.on("error", ignore);
}

function socketOf(client: pg.ClientBase): Socket | null {
  return client instanceof pg.Client && client.connection.stream instanceof Socket ? client.connection.stream : null;
}

function limitSilence(client: pg.ClientBase, milliseconds: number): void {
  socketOf(client)?.setTimeout(milliseconds);
}

export async function inTransaction<Result>(pool: pg.Pool, work: (sql: Queryable) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN ISOLATION LEVEL READ COMMITTED");
    const result = await work(client);
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, whatever state it is in.
    client.release(true);
    throw error;
  }
}
