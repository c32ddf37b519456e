import type { Queryable } from "./pool";

/** Named rights that lapse unless renewed. They run on the database's clock, so hubs need not agree on the time. */
export class Leases {
  constructor(private readonly sql: Queryable) {}

  /** Takes or renews a lease. False while someone else has it. */
  async hold(name: string, holder: string, seconds: number): Promise<boolean> {
    // A lease that ends implausibly late was written before the clock was stepped back.
    const { rowCount } = await this.sql.query(
      `INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, now() + make_interval(secs => $3))
       ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
       WHERE leases.holder = excluded.holder
          OR leases.expires_at <= now()
          OR leases.expires_at > excluded.expires_at + interval '10 minutes'`,
      [name, holder, seconds],
    );
    return rowCount === 1;
  }

  async release(name: string, holder: string): Promise<void> {
    await this.sql.query("DELETE FROM leases WHERE name = $1 AND holder = $2", [name, holder]);
  }

  /** Who holds the leases whose names start with `prefix`. */
  async holders(prefix: string): Promise<string[]> {
    const { rows } = await this.sql.query<{ holder: string }>(
      "SELECT DISTINCT holder FROM leases WHERE starts_with(name, $1) AND expires_at > now() ORDER BY holder",
      [prefix],
    );
    return rows.map(({ holder }) => holder);
  }
}
