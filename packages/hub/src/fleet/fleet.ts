import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { AlertBadge, Facts, GpuFacts, GpuState, Maintenance, Status } from "@warpwatch/model";
import type { HostRow } from "@warpwatch/store";
import { emptySummary, type LatestSample, type Summary } from "./summary";

/** What alerts and operators say of a host. */
export interface Standing {
  maintenance: Maintenance | null;
  retiredGpuIds: string[];
  /** The whole host's under null, and each GPU's under its id. */
  badges: Map<string | null, AlertBadge>;
}

export interface FleetHost {
  row: HostRow;
  summary: Summary;
  /** An agent is connected, to this hub or another. */
  online: boolean;
  standing: Standing;
}

export interface PlacedGpu {
  host: FleetHost;
  facts: GpuFacts;
}

interface FleetEvents {
  /** Anything but the latest sample. */
  changed: [host: FleetHost];
  sampled: [host: FleetHost];
  removed: [hostId: string];
}

/** Every host's record and summary, in memory. It does no I/O. */
export class Fleet extends EventEmitter<FleetEvents> {
  private readonly hosts = new Map<string, FleetHost>();
  private readonly hostsByGpu = new Map<string, FleetHost[]>();
  /** Until the host is next announced. */
  private readonly presentGpus = new WeakMap<FleetHost, GpuFacts[]>();

  host(id: string): FleetHost | undefined {
    return this.hosts.get(id);
  }

  allHosts(): FleetHost[] {
    return [...this.hosts.values()];
  }

  hostsInService(): FleetHost[] {
    return this.allHosts().filter(({ row }) => row.retiredAt === null);
  }

  /** The host's GPUs, less those that have since moved to another, or been retired or replaced. */
  gpusOf(host: FleetHost): GpuFacts[] {
    const gpus =
      this.presentGpus.get(host) ??
      (host.summary.facts?.gpus ?? []).filter(({ id, pciAddress }) => !this.hasLeft(host, id, pciAddress));
    this.presentGpus.set(host, gpus);
    return gpus;
  }

  /** Whether a GPU that the host once had in this slot is accounted for, as against merely missing. */
  hasLeft(host: FleetHost, gpuId: string, pciAddress: string | null): boolean {
    if (!answers(host, gpuId)) {
      if (host.standing.retiredGpuIds.includes(gpuId)) return true;
      const inSlot = host.summary.facts?.gpus.filter((gpu) => pciAddress !== null && gpu.pciAddress === pciAddress);
      if (inSlot?.some(({ id }) => answers(host, id))) return true;
    }
    const home = this.homeOf(gpuId) ?? host;
    return home !== host && !(reports(host, gpuId) && this.hostsByGpu.get(gpuId)?.includes(host));
  }

  gpu(id: string): PlacedGpu | undefined {
    const host = this.homeOf(id);
    const facts = host?.summary.facts?.gpus.find((gpu) => gpu.id === id);
    return host && facts && { host, facts };
  }

  setRow(row: HostRow): FleetHost {
    const host: FleetHost = this.hosts.get(row.id) ?? {
      row,
      summary: emptySummary(),
      online: false,
      standing: { maintenance: null, retiredGpuIds: [], badges: new Map() },
    };
    host.row = row;
    this.hosts.set(row.id, host);
    this.announce(host);
    return host;
  }

  setOnline(host: FleetHost, online: boolean): void {
    host.online = online;
    this.announce(host);
  }

  setFacts(host: FleetHost, facts: Facts | null): void {
    const formerNeighbours = this.sharingGpusWith(host);
    for (const { id } of host.summary.facts?.gpus ?? []) {
      const others = this.hostsByGpu.get(id)?.filter((claimant) => claimant !== host) ?? [];
      if (others.length > 0) this.hostsByGpu.set(id, others);
      else this.hostsByGpu.delete(id);
    }
    host.summary.facts = facts;
    for (const { id } of facts?.gpus ?? []) this.hostsByGpu.set(id, [...(this.hostsByGpu.get(id) ?? []), host]);
    this.announce(host, formerNeighbours);
  }

  setStatus(host: FleetHost, status: Status | null): void {
    host.summary.status = status;
    this.announce(host);
  }

  setStanding(host: FleetHost, standing: Standing): void {
    if (isDeepStrictEqual(standing, host.standing)) return;
    host.standing = standing;
    this.announce(host);
  }

  setSample(host: FleetHost, sample: LatestSample | null): void {
    host.summary.sample = sample;
    this.emit("sampled", host);
  }

  remove(id: string): void {
    const host = this.hosts.get(id);
    if (!host) return;
    this.hosts.delete(id);
    this.setFacts(host, null);
    this.emit("removed", id);
  }

  /** Among hosts that report a GPU, the oldest, so that a newcomer cannot take it over; else the last to be seen. */
  private homeOf(gpuId: string): FleetHost | undefined {
    const claimants = this.hostsByGpu.get(gpuId) ?? [];
    if (claimants.length <= 1) return claimants[0];
    const reporting = claimants.filter((host) => reports(host, gpuId));
    if (reporting.length > 0) return highest(reporting, ({ row }) => -row.enrolledAt.getTime());
    const present = claimants.filter((host) => !isLost(host, gpuId));
    return highest(present.length > 0 ? present : claimants, ({ summary }) => summary.lastSeenAt ?? 0);
  }

  private sharingGpusWith(host: FleetHost): FleetHost[] {
    return (host.summary.facts?.gpus ?? []).flatMap(({ id }) => this.hostsByGpu.get(id) ?? []);
  }

  /** A change to one host can move a GPU off another. */
  private announce(host: FleetHost, others: FleetHost[] = []): void {
    const affected = new Set([host, ...others, ...this.sharingGpusWith(host)]);
    for (const each of affected) this.presentGpus.delete(each);
    for (const each of affected) if (this.hosts.has(each.row.id)) this.emit("changed", each);
  }
}

export const gpuStateOf = ({ summary }: FleetHost, gpuId: string): GpuState | undefined =>
  summary.status?.gpus.find(({ id }) => id === gpuId)?.state;

const isLost = (host: FleetHost, gpuId: string): boolean => gpuStateOf(host, gpuId) === "lost";

/** As of the host's last status. */
export function answers(host: FleetHost, gpuId: string): boolean {
  const state = gpuStateOf(host, gpuId);
  return state === "ok" || state === "asleep";
}

const reports = (host: FleetHost, gpuId: string): boolean => host.online && !isLost(host, gpuId);

const highest = <Item>(items: Item[], score: (item: Item) => number): Item =>
  items.reduce((best, item) => (score(item) > score(best) ? item : best));
