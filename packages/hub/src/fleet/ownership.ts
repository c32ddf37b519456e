import type { Store } from "@warpwatch/store";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import type { Fleet, FleetHost } from "./fleet";
import { fromStoredSummary, toStoredSummary } from "./summary";

const LEASE_PREFIX = "hub:";
const LEASE_SECONDS = 20;
const ROUND_SECONDS = 3;
/** With no other hub to read them, summaries only have to outlast a restart. */
const LONE_PUBLISH_MS = 60_000;
const SUMMARIES_PER_STATEMENT = 100;

interface Publication {
  at: number;
  facts: unknown;
}

/**
 * The hub that holds a host's socket owns it, for as long as that hub's lease lasts. It publishes the summaries of
 * its own hosts to Postgres, and reads those of the others.
 */
export class Ownership {
  private readonly owned = new Map<FleetHost, Publication | null>();
  private readonly released = new Set<FleetHost>();
  private peers = new Set<string>();
  private rounds: Repeating | null = null;

  constructor(private readonly parts: { store: Store; fleet: Fleet; log: Log; hubId: string }) {}

  async start(): Promise<void> {
    const { store, hubId, log } = this.parts;
    await store.prisma.host.updateMany({ where: { ownerHubId: hubId }, data: { ownerHubId: null } });
    await this.renewLease();
    await this.readOthers();
    this.rounds = repeat("publish the hosts' summaries", ROUND_SECONDS, log, () => this.round());
  }

  /** Call once the agents are disconnected. */
  async stop(): Promise<void> {
    await this.rounds?.stop();
    await this.publish();
    await this.parts.store.leases.release(LEASE_PREFIX + this.parts.hubId, this.parts.hubId);
  }

  get peerIds(): string[] {
    return [...this.peers];
  }

  isPeer(hubId: string | null): boolean {
    return hubId !== null && this.peers.has(hubId);
  }

  take(host: FleetHost): void {
    this.released.delete(host);
    this.owned.set(host, null);
    this.parts.fleet.setOnline(host, true);
  }

  release(host: FleetHost): void {
    this.owned.delete(host);
    this.released.add(host);
    this.parts.fleet.setOnline(host, this.isPeer(host.row.ownerHubId));
  }

  private async round(): Promise<void> {
    const hadPeers = this.peers.size > 0;
    await this.renewLease();
    await this.publish();
    if (hadPeers || this.peers.size > 0) await this.readOthers();
  }

  private async renewLease(): Promise<void> {
    const { store, hubId } = this.parts;
    await store.leases.hold(LEASE_PREFIX + hubId, hubId, LEASE_SECONDS);
    this.peers = new Set((await store.leases.holders(LEASE_PREFIX)).filter((holder) => holder !== hubId));
  }

  private async publish(): Promise<void> {
    const { store, hubId } = this.parts;
    const now = performance.now();
    const isDue = ([host, last]: [FleetHost, Publication | null]): boolean =>
      this.peers.size > 0 || !last || last.facts !== host.summary.facts || now - last.at > LONE_PUBLISH_MS;
    const released = [...this.released];
    const arrived = [...this.owned].flatMap(([host, last]) => (last ? [] : host.row.id));
    if (arrived.length > 0) {
      // The release of a host's last connection may have overtaken the admission of this one.
      await store.prisma.host.updateMany({
        where: { id: { in: arrived }, ownerHubId: null },
        data: { ownerHubId: hubId },
      });
    }
    const due = [...this.owned].filter(isDue).map(([host]) => host);
    for (const waiting = [...released, ...due]; waiting.length > 0; ) {
      const hosts = waiting.splice(0, SUMMARIES_PER_STATEMENT);
      const summaries = hosts.map(({ row, summary }) => ({ id: row.id, summary: toStoredSummary(summary) }));
      await store.prisma.$executeRaw`
        INSERT INTO host_summaries (host_id, summary, updated_at)
        SELECT id, given.summary, now()
        FROM jsonb_to_recordset(${JSON.stringify(summaries)}::jsonb) AS given (id text, summary jsonb)
        JOIN hosts USING (id)
        WHERE owner_hub_id IS NULL OR owner_hub_id = ${hubId}
        ON CONFLICT (host_id) DO UPDATE SET summary = excluded.summary, updated_at = excluded.updated_at`;
      hosts.forEach((host, index) => {
        if (this.owned.has(host)) this.owned.set(host, { at: now, facts: summaries[index]?.summary.facts });
      });
    }
    const stillReleased = released.filter((host) => this.released.has(host));
    if (stillReleased.length === 0) return;
    const id = { in: stillReleased.map(({ row }) => row.id) };
    await store.prisma.host.updateMany({ where: { id, ownerHubId: hubId }, data: { ownerHubId: null } });
    for (const host of stillReleased) this.released.delete(host);
  }

  private async readOthers(): Promise<void> {
    const { store, fleet } = this.parts;
    const before = new Map(fleet.allHosts().map(({ row }) => [row.id, row]));
    const stored = await store.prisma.host.findMany({ include: { summary: true } });
    // What changed here during the query is newer than its result.
    const untouched = (id: string): boolean => fleet.host(id)?.row === before.get(id);
    for (const { summary: published, ...row } of stored) {
      if (untouched(row.id)) this.adopt(fleet.setRow(row), published?.summary);
      before.delete(row.id);
    }
    for (const id of before.keys()) if (untouched(id)) fleet.remove(id);
  }

  private adopt(host: FleetHost, published: unknown): void {
    if (this.owned.has(host) || this.released.has(host)) return;
    const { fleet } = this.parts;
    const { facts, status, sample, lastSeenAt, skipped, loads } = fromStoredSummary(published);
    host.summary.lastSeenAt = lastSeenAt;
    host.summary.skipped = skipped;
    host.summary.loads = loads;
    fleet.setFacts(host, facts);
    fleet.setStatus(host, status);
    if (sample?.second !== host.summary.sample?.second) fleet.setSample(host, sample);
    fleet.setOnline(host, this.isPeer(host.row.ownerHubId));
  }
}
