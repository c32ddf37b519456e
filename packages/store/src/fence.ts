import { UserError } from "@warpwatch/model";
import { FencedError } from "./errors";
import { advisoryLocks } from "./locks";
import type { Queryable } from "./pool";

const PARTING_MS = 10_000;

/** A restore migrates afresh, so the random id in the ledger's first row tells one life of a database from the next. */
async function lifeOf(sql: Queryable): Promise<string | undefined> {
  const { rows } = await sql.query<{ id: string }>("SELECT id FROM _prisma_migrations ORDER BY migration_name LIMIT 1");
  return rows[0]?.id;
}

/** Keeps a process that knew the database before a restore from reading or writing it afterwards. */
export class Fence {
  /** Resolves once a connection has found the database replaced. */
  readonly replaced: Promise<void>;
  private onReplaced = (): void => {};

  private constructor(private readonly life: string | undefined) {
    this.replaced = new Promise((resolve) => {
      this.onReplaced = resolve;
    });
  }

  static async around(sql: Queryable): Promise<Fence> {
    return new Fence(await lifeOf(sql));
  }

  /** For each new connection. It signs in before it looks, so a restore either is seen or sees it. */
  async admit(sql: Queryable): Promise<void> {
    await sql.query("SELECT pg_advisory_lock_shared($1, 0)", [advisoryLocks.connected]);
    if (!(await tried(sql, "SELECT pg_try_advisory_xact_lock_shared($1, 0) AS got"))) {
      throw new FencedError("a backup is being restored");
    }
    if ((await lifeOf(sql)) === this.life) return;
    this.onReplaced();
    throw new FencedError("the database was replaced");
  }
}

/** Ends every hub's connections to a server's database, and lets none in until this one closes. Gives their count. */
export async function shutOutHubs(sql: Queryable): Promise<number> {
  for (let attempt = 1; !(await tried(sql, "SELECT pg_try_advisory_lock($1, 0) AS got")); attempt++) {
    if (attempt === 20) throw new UserError("Another restore of this database is under way.");
    await sql.query("SELECT pg_sleep(0.1)");
  }
  const { rows } = await sql.query<{ pid: number }>(
    `SELECT pid FROM pg_locks
     WHERE locktype = 'advisory' AND classid = $1
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
    [advisoryLocks.connected],
  );
  // All are signalled before any is waited for, since each wait takes a tenth of a second.
  for (const wait of [0, PARTING_MS]) {
    await sql.query("SELECT pg_terminate_backend(pid, $2) FROM unnest($1::int[]) AS pid", [
      rows.map(({ pid }) => pid),
      wait,
    ]);
  }
  return rows.length;
}

async function tried(sql: Queryable, statement: string): Promise<boolean> {
  const { rows } = await sql.query<{ got: boolean }>(statement, [advisoryLocks.restore]);
  return rows[0]?.got === true;
}
