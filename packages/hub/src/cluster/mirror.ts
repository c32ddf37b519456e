import type { Store } from "@warpwatch/store";
import type { Fleet, FleetHost } from "../fleet/fleet";
import { inSharedTurns, inSlices } from "../turns";
import { adoptPart } from "./parts";
import type { Peers } from "./peers";
import { NOTHING_READ, PartTable, takeSnapshot } from "./tables";

const HOSTS_PER_QUERY = 200;

interface MirrorParts {
  store: Store;
  fleet: Fleet;
  peers: Peers;
  hubId: string;
  /** This hub knows more of such a host than the database does. */
  isOwn(host: FleetHost): boolean;
  /** Called for each record that is read. */
  onRow(host: FleetHost): void;
}

/** Keeps the fleet in step with what other hubs have written, by reading only what has changed. */
export class Mirror {
  /** Brings the hosts' records up to date: one small query when none has changed. */
  readonly readRows = inSharedTurns(() => this.readChangedRows());
  private readonly tables: PartTable[];
  /** The transaction that last wrote each record, and the sum of those. */
  private readonly versions = new Map<string, string>();
  private digest: string | undefined;
  private snapshot = NOTHING_READ;

  constructor(private readonly parts: MirrorParts) {
    this.tables = [new PartTable(parts, "durable"), new PartTable(parts, "fleeting")];
  }

  async readAll(): Promise<void> {
    const { store, fleet, isOwn } = this.parts;
    const since = this.snapshot;
    // A failure may mean a server that was restored or replaced, whose transactions are numbered anew.
    this.snapshot = NOTHING_READ;
    // Taken first, so that every host with a part in it is among the records.
    const snapshot = await takeSnapshot(store);
    await this.readRows();
    for (const table of this.tables) {
      for await (const rows of table.since(since)) {
        await inSlices(rows, ({ hostId, part, value }) => {
          const host = fleet.host(hostId);
          if (host && !isOwn(host)) adoptPart(fleet, host, part, value);
        });
      }
    }
    this.snapshot = snapshot;
  }

  private async readChangedRows(): Promise<void> {
    const { store, fleet } = this.parts;
    const [sums] = await store.prisma.$queryRaw<{ digest: string }[]>`
      SELECT concat(count(*), ' ', sum(xmin::text::bigint)) AS digest FROM hosts`;
    const known = fleet.allHosts();
    // A host that enrolled here and was deleted elsewhere since the last reading leaves the digest as it was.
    if (sums?.digest === this.digest && known.every(({ row }) => this.versions.has(row.id))) return;
    const [listing] = await store.prisma.$queryRaw<{ versions: Record<string, string> | null }[]>`
      SELECT json_object_agg(id, xmin::text) AS versions FROM hosts`;
    const stored = new Map(Object.entries(listing?.versions ?? {}));
    for (const { row } of known) if (!stored.has(row.id)) fleet.remove(row.id);
    for (const id of this.versions.keys()) if (!stored.has(id)) this.versions.delete(id);
    const changed = [...stored].filter(([id, version]) => version !== this.versions.get(id));
    let isComplete = true;
    while (changed.length > 0) {
      if (!(await this.readPage(new Map(changed.splice(0, HOSTS_PER_QUERY))))) isComplete = false;
    }
    this.digest = isComplete ? sums?.digest : undefined;
  }

  /** False if a record changed here during the query, and so may be newer than its result. */
  private async readPage(versions: Map<string, string>): Promise<boolean> {
    const { store, fleet, peers, onRow } = this.parts;
    const before = new Map([...versions.keys()].map((id) => [id, fleet.host(id)?.row]));
    const rows = await store.prisma.host.findMany({ where: { id: { in: [...versions.keys()] } } });
    // A record may name a hub that has only just started.
    await peers.refresh();
    let isComplete = true;
    await inSlices(rows, (row) => {
      if (fleet.host(row.id)?.row === before.get(row.id)) {
        onRow(fleet.setRow(row));
        this.versions.set(row.id, versions.get(row.id) ?? "");
      } else isComplete = false;
    });
    return isComplete;
  }
}
