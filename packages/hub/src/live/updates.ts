import type { AlertTotals, HostDetail, Role, Update, Watch } from "@warpwatch/model";
import type { Socket } from "socket.io";
import type { Fleet } from "../fleet/fleet";
import { hostDetailView } from "../fleet/views";
import type { CommandPrivacy } from "../usage/privacy";
import { FleetFeed, type FleetPart, unlessEmpty } from "./fleet-feed";
import { PendingUpdate } from "./pending-update";
import { liveSampleOf } from "./views";

/** Samples that arrive within this time travel as one message. */
const GATHER_MS = 5;
const BUSY_RETRY_MS = 20;

export interface Viewer {
  socket: Socket;
  role: Role;
  pending: PendingUpdate;
  /** The last that it was sent. */
  totals?: AlertTotals;
}

export interface UpdatesParts {
  fleet: Fleet;
  privacy: CommandPrivacy;
  alertTotals(): AlertTotals;
}

/** Nothing is sent while the last message is still being written, so that nothing queues for a slow browser. */
const isReady = ({ socket }: Viewer): boolean => socket.conn.transport.writable;

/** Tells each browser what its page shows. A host that no page shows costs a look-up. */
export class Updates {
  private readonly ofFleet = new Set<Viewer>();
  private readonly ofHost = new Map<string, Set<Viewer>>();
  private readonly urgent = new Set<Viewer>();
  /** Of watched hosts, until they change or a second has passed. */
  private readonly details = new Map<string, HostDetail>();
  private readonly feed: FleetFeed;
  private gathering: NodeJS.Timeout | null = null;
  private hasSentWholeFleet = new WeakSet<Viewer>();

  constructor(private readonly parts: UpdatesParts) {
    const { fleet } = parts;
    this.feed = new FleetFeed(fleet, () => this.ofFleet.size > 0);
    fleet.on("changed", ({ row }) => this.noteChange(row.id));
    fleet.on("removed", (hostId) => this.noteChange(hostId));
    fleet.on("sampled", (host) => {
      if (!this.ofHost.has(host.row.id)) return;
      this.details.delete(host.row.id);
      const sample = liveSampleOf(fleet, host);
      if (sample) this.note(host.row.id, (pending) => pending.noteSample(sample));
    });
  }

  watchedHostIds(): string[] {
    return [...this.ofHost.keys()];
  }

  watch(viewer: Viewer, watch: Watch): void {
    this.forget(viewer);
    viewer.pending = new PendingUpdate(watch);
    if (watch.fleet) this.ofFleet.add(viewer);
    for (const id of watch.hostIds) this.ofHost.set(id, (this.ofHost.get(id) ?? new Set()).add(viewer));
    // The whole fleet is dear, so a browser that keeps asking for it gets it once a tick.
    if (!isReady(viewer) || (watch.fleet && this.hasSentWholeFleet.has(viewer))) return;
    if (watch.fleet) this.hasSentWholeFleet.add(viewer);
    this.send([viewer], this.ownPartOf(viewer), this.parts.alertTotals());
  }

  forget(viewer: Viewer): void {
    this.ofFleet.delete(viewer);
    this.urgent.delete(viewer);
    for (const id of viewer.pending.watch.hostIds) {
      const viewers = this.ofHost.get(id);
      if (viewers?.delete(viewer) && viewers.size === 0) this.ofHost.delete(id);
    }
  }

  tick(viewers: Iterable<Viewer>): void {
    this.details.clear();
    this.hasSentWholeFleet = new WeakSet();
    const totals = this.parts.alertTotals();
    const shared = this.ofFleet.size > 0 ? this.feed.tick() : null;
    const alike: Viewer[] = [];
    for (const viewer of viewers) {
      const { pending } = viewer;
      const isBehind = pending.needsWholeFleet || pending.missedIds.size > 0 || !isReady(viewer);
      if (pending.watch.fleet && isBehind) for (const id of shared?.changedIds ?? []) pending.missedIds.add(id);
      if (!isReady(viewer)) continue;
      if (!pending.watch.fleet || isBehind) this.send([viewer], this.ownPartOf(viewer, shared?.part), totals);
      else if (pending.urgent) this.send([viewer], shared?.part, totals);
      else alike.push(viewer);
    }
    this.send(alike, shared?.part, totals);
  }

  private noteChange(hostId: string): void {
    this.details.delete(hostId);
    this.note(hostId, (pending) => pending.noteChange(hostId));
  }

  private note(hostId: string, mark: (pending: PendingUpdate) => void): void {
    for (const viewer of this.ofHost.get(hostId) ?? []) {
      mark(viewer.pending);
      this.urgent.add(viewer);
      this.gathering ??= setTimeout(() => this.sendUrgent(), GATHER_MS);
    }
  }

  private sendUrgent(): void {
    for (const viewer of this.urgent) {
      if (!isReady(viewer)) continue;
      this.urgent.delete(viewer);
      if (viewer.pending.urgent) this.send([viewer], undefined, viewer.totals);
    }
    this.gathering = this.urgent.size > 0 ? setTimeout(() => this.sendUrgent(), BUSY_RETRY_MS) : null;
  }

  /** What a browser that is new or behind lacks of the fleet. */
  private ownPartOf({ pending }: Viewer, shared?: FleetPart): FleetPart | undefined {
    if (!pending.watch.fleet) return undefined;
    const part = pending.needsWholeFleet ? this.feed.whole() : this.feed.partAbout(pending.missedIds);
    if (!pending.needsWholeFleet) part.cells = [...(part.cells ?? []), ...(shared?.cells ?? [])];
    pending.needsWholeFleet = false;
    pending.missedIds.clear();
    return part;
  }

  /** Several viewers get one message, encoded once, so none of them may have news of a watched host. */
  private send(viewers: Viewer[], part: FleetPart | undefined, totals: AlertTotals | undefined): void {
    const [first] = viewers;
    if (!first) return;
    const { fleet, privacy } = this.parts;
    const { detailIds, samples } = first.pending.takeWatched();
    const goneIds = detailIds.filter((id) => !fleet.host(id));
    const update: Update = {
      now: Date.now(),
      ...part,
      removedHostIds: unlessEmpty([...new Set([...goneIds, ...(part?.removedHostIds ?? [])])]),
      details: privacy.shownTo(first.role, unlessEmpty(detailIds.flatMap((id) => this.detailOf(id) ?? []))),
      samples: unlessEmpty(samples),
      alerts: viewers.some((viewer) => viewer.totals !== totals) ? totals : undefined,
    };
    for (const viewer of viewers) viewer.totals = totals;
    first.socket.nsp.to(viewers.map(({ socket }) => socket.id)).emit("update", update);
  }

  private detailOf(hostId: string): HostDetail | undefined {
    const { fleet } = this.parts;
    const host = fleet.host(hostId);
    if (host && !this.details.has(hostId)) this.details.set(hostId, hostDetailView(fleet, host));
    return this.details.get(hostId);
  }
}
