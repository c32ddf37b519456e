import { Prisma, type Store } from "@warpwatch/store";

export interface PartRow {
  hostId: string;
  part: string;
  value: string;
}

/** Small enough to parse without holding up the event loop, even when all are facts. */
const ROWS_PER_PAGE = 200;
/** A snapshot in which no transaction has happened yet. */
export const NOTHING_READ = "1:1:";

/** One of the two tables in which hubs tell each other of their hosts. */
export class PartTable {
  private readonly table: Prisma.Sql;

  constructor(
    private readonly parts: { store: Store; hubId: string },
    kind: "durable" | "fleeting",
  ) {
    this.table = kind === "durable" ? Prisma.sql`host_summaries` : Prisma.sql`host_pulses`;
  }

  /** Leaves out hosts that are gone, or that another hub has taken over. */
  async write(rows: readonly PartRow[]): Promise<void> {
    if (rows.length === 0) return;
    const { store, hubId } = this.parts;
    await store.prisma.$executeRaw`
      INSERT INTO ${this.table} (host_id, part, value, hub_id, written_in)
      SELECT id, part, value, ${hubId}, pg_current_xact_id()::text::bigint
      FROM unnest(
        ${rows.map(({ hostId }) => hostId)}::text[],
        ${rows.map(({ part }) => part)}::text[],
        string_to_array(${rows.map(({ value }) => value).join("\n")}, chr(10))
      ) AS given (id, part, value)
      JOIN hosts USING (id)
      WHERE owner_hub_id IS NULL OR owner_hub_id = ${hubId}
      ON CONFLICT (host_id, part) DO UPDATE
      SET value = excluded.value, hub_id = excluded.hub_id, written_in = excluded.written_in`;
  }

  /**
   * What other hubs have committed since a snapshot, or else everything. A snapshot, unlike a time or a counter, also
   * catches a write that began early and committed late. Transactions of the future come with a restored backup.
   */
  async *since(snapshot: string): AsyncGenerator<PartRow[]> {
    const { store, hubId } = this.parts;
    const isNews =
      snapshot === NOTHING_READ
        ? Prisma.sql`true`
        : Prisma.sql`hub_id <> ${hubId}
            AND NOT pg_visible_in_snapshot(written_in::text::xid8, ${snapshot}::text::pg_snapshot)
            AND written_in < (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint)`;
    for (let after = { hostId: "", part: "" }; ; ) {
      const rows = await store.prisma.$queryRaw<PartRow[]>`
        SELECT host_id AS "hostId", part, value FROM ${this.table}
        WHERE (host_id, part) > (${after.hostId}, ${after.part}) AND ${isNews}
        ORDER BY host_id, part LIMIT ${ROWS_PER_PAGE}`;
      yield rows;
      const last = rows[ROWS_PER_PAGE - 1];
      if (!last) return;
      after = last;
    }
  }
}

export async function takeSnapshot({ prisma }: Store): Promise<string> {
  const [row] = await prisma.$queryRaw<{ snapshot: string }[]>`SELECT pg_current_snapshot()::text AS snapshot`;
  return row?.snapshot ?? NOTHING_READ;
}
