import type { Store } from "@warpwatch/store";
import { Mirror } from "../cluster/mirror";
import { Peers } from "../cluster/peers";
import { Publisher } from "../cluster/publisher";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import type { Fleet, FleetHost } from "./fleet";

const LEASE_ROUND_SECONDS = 3;
const ROUND_SECONDS = 1;
/** With no other hub to read them, summaries can wait to share a statement. */
const LONE_ROUND_MS = 3000;
/** How long the hosts of a hub that stops or restarts count as online, while their agents find another. */
const HANDOVER_SECONDS = 20;

interface OwnershipParts {
  store: Store;
  fleet: Fleet;
  log: Log;
  hubId: string;
  /** By a browser on another hub. */
  isWatched(host: FleetHost): boolean;
}

/**
 * The hub that holds a host's socket owns it, for as long as that hub's lease lasts. It publishes the summaries of
 * its own hosts to Postgres, and reads those of the others. docs/scaling.md has the rules.
 */
export class Ownership {
  private readonly owned = new Set<FleetHost>();
  private readonly arrived = new Set<FleetHost>();
  private readonly released = new Set<FleetHost>();
  /** Hosts whose record names this hub though they have no socket here, and when to give up on each. */
  private readonly awaited = new Map<FleetHost, number>();
  private readonly peers: Peers;
  private readonly publisher: Publisher;
  private readonly mirror: Mirror;
  private jobs: Repeating[] = [];
  private hadPeers = false;
  private restingUntil = 0;
  private isHandingOver = false;

  constructor(private readonly parts: OwnershipParts) {
    this.peers = new Peers(parts);
    this.publisher = new Publisher(parts);
    this.mirror = new Mirror({
      ...parts,
      peers: this.peers,
      isOwn: (host) => this.owned.has(host) || this.released.has(host),
      onRow: (host) => this.settle(host),
    });
  }

  get hasPeers(): boolean {
    return this.peers.exist;
  }

  get peerIds(): string[] {
    return this.peers.all;
  }

  async start(): Promise<void> {
    const { store, fleet, hubId, log } = this.parts;
    await this.renewLease();
    if (!this.peers.exist) {
      await store.prisma.host.updateMany({ where: { ownerHubId: hubId }, data: { ownerHubId: null } });
    }
    await this.mirror.readAll();
    // The other hubs still show these as online, and their agents are on their way.
    for (const host of fleet.allHosts()) if (host.row.ownerHubId === hubId) fleet.setOnline(host, true);
    // Apart, so that a slow round does not cost the lease.
    this.jobs = [
      repeat("renew the hub's lease", LEASE_ROUND_SECONDS, log, () => this.renewLease()),
      repeat("publish the hosts' summaries", ROUND_SECONDS, log, () => this.round()),
    ];
  }

  /** Call before the agents are disconnected. If there is another hub for them, their hosts do not go offline. */
  async handOver(): Promise<void> {
    this.isHandingOver = this.peers.exist;
    if (!this.isHandingOver) await this.peers.refresh();
    this.isHandingOver = this.peers.exist;
  }

  /** Call once the agents are disconnected. */
  async stop(): Promise<void> {
    await Promise.all(this.jobs.map((job) => job.stop()));
    await this.publish();
    const hasLeftHosts = this.isHandingOver && this.owned.size + this.awaited.size > 0;
    await (hasLeftHosts ? this.peers.holdLease(HANDOVER_SECONDS) : this.peers.releaseLease());
  }

  isPeer(hubId: string | null): boolean {
    return this.peers.has(hubId);
  }

  /** Resolves once the hosts' records are as new as the call. */
  readRecords(): Promise<void> {
    return this.mirror.readRows();
  }

  take(host: FleetHost): void {
    this.released.delete(host);
    this.awaited.delete(host);
    this.owned.add(host);
    this.arrived.add(host);
    this.publisher.forget(host);
    this.parts.fleet.setOnline(host, true);
  }

  release(host: FleetHost): void {
    this.publisher.forget(host);
    if (this.isHandingOver) return;
    this.owned.delete(host);
    this.arrived.delete(host);
    const hasMoved = this.isPeer(host.row.ownerHubId);
    if (!hasMoved) this.released.add(host);
    this.parts.fleet.setOnline(host, hasMoved);
  }

  private async renewLease(): Promise<void> {
    await this.peers.holdLease();
    await this.peers.refresh();
  }

  private async round(): Promise<void> {
    const isShared = this.hadPeers || this.peers.exist;
    if (!isShared && performance.now() < this.restingUntil) return;
    this.restingUntil = performance.now() + LONE_ROUND_MS;
    const hasPeers = this.peers.exist;
    await this.publish();
    if (isShared) await this.mirror.readAll();
    // One more reading after the last peer has gone brings its last words.
    this.hadPeers = hasPeers;
    for (const host of this.parts.fleet.allHosts()) this.settle(host);
  }

  /** Works out whether a host with no socket here is online. */
  private settle(host: FleetHost): void {
    if (this.owned.has(host)) return;
    const { fleet, hubId } = this.parts;
    if (host.row.ownerHubId === hubId && !this.released.has(host)) {
      const deadline = this.awaited.get(host) ?? performance.now() + HANDOVER_SECONDS * 1000;
      this.awaited.set(host, deadline);
      if (performance.now() < deadline) return;
      this.released.add(host);
    }
    this.awaited.delete(host);
    const online = this.isPeer(host.row.ownerHubId);
    // Its new owner's word counts from now on.
    if (online) this.released.delete(host);
    if (online !== host.online) fleet.setOnline(host, online);
  }

  private async publish(): Promise<void> {
    const { store, fleet, hubId, isWatched } = this.parts;
    const [arrived, released] = [[...this.arrived], [...this.released]];
    const setOwner = async (hosts: FleetHost[], from: string | null, to: string | null): Promise<void> => {
      const where = { id: { in: hosts.map(({ row }) => row.id) }, ownerHubId: from };
      if (hosts.length > 0) await store.prisma.host.updateMany({ where, data: { ownerHubId: to } });
    };
    // The release of a host's last connection may have overtaken the admission of this one.
    await setOwner(arrived, null, hubId);
    for (const host of arrived) this.arrived.delete(host);
    await this.publisher.publish([...released, ...this.owned], { hasPeers: this.peers.exist, isWatched });
    const gone = released.filter((host) => this.released.has(host));
    await setOwner(gone, hubId, null);
    for (const host of gone) {
      if (this.owned.has(host)) this.arrived.add(host);
      else if (host.row.ownerHubId === hubId && fleet.host(host.row.id))
        fleet.setRow({ ...host.row, ownerHubId: null });
      this.released.delete(host);
    }
  }
}
