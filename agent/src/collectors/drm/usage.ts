import type { GpuMetrics } from "@warpwatch/model";
import { keepIfSame } from "../changes";
import { countOrNull, type Tenant } from "../collector";
import { steadyLoad } from "../processes/load";
import type { Client, Engine } from "./fdinfo";
import type { DriverName } from "./listing";

/** A client, and one of the processes that hold it. */
export interface Holding {
  pid: number;
  /** It keeps descriptors on behalf of a display server, as systemd does. */
  isKeeper: boolean;
  /** It uses ROCm, whose work the driver does not count. */
  hasKfd: boolean;
  client: Client;
}

/** Percent by class of engine. */
type Loads = Map<string, number>;
type Measured = Holding & { loads: Loads | null; bytes: number | null };

const OWN_MEMORY = /^(?:vram|local)\d*$/;
const GRAPHICS = /^(?:gfx|render|rcs)$/;
const COMPUTE = /^(?:compute|ccs)$/;
/** Intel's video engines do both jobs. */
const ENCODERS = /^(?:enc|enc_1|video|vcs)$/;
const DECODERS = /^(?:dec|jpeg|video|vcs)$/;
const NANOSECONDS = 1e9;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** One holding of each client: the first that is not a keeper's. */
function owners(holdings: Holding[]): Map<string, Holding> {
  const byClient = new Map<string, Holding>();
  for (const holding of holdings) {
    const key = holding.client.id ?? `pid ${holding.pid}`;
    const owner = byClient.get(key);
    if (!owner || (owner.isKeeper && !holding.isKeeper)) byClient.set(key, holding);
  }
  return byClient;
}

/** The load on the busiest class of engines. Null when no client's is known. */
function busiest(clients: Measured[], engines = /./): number | null {
  if (clients.length > 0 && clients.every(({ loads }) => !loads)) return null;
  const totals: Loads = new Map();
  for (const [name, percent] of clients.flatMap(({ loads }) => [...(loads ?? [])])) {
    if (engines.test(name)) totals.set(name, (totals.get(name) ?? 0) + percent);
  }
  // The counters are not read at one instant, so a full engine can come out a little over.
  return Math.min(100, Math.max(0, ...totals.values()));
}

function memoryOf(clients: Measured[]): number | null {
  return clients.some(({ bytes }) => bytes === null) ? null : countOrNull(sum(clients.map(({ bytes }) => bytes ?? 0)));
}

function typeOf(clients: Measured[]): Tenant["type"] {
  const hasUsed = (engines: RegExp): boolean =>
    clients.some(({ client }) => [...client.engines].some(([name, { busy }]) => busy > 0 && engines.test(name)));
  if (clients.some(({ hasKfd }) => hasKfd)) return "compute";
  if (hasUsed(GRAPHICS)) return "graphics";
  return hasUsed(COMPUTE) ? "compute" : null;
}

/** Who uses one card and how much, from successive readings of its clients. */
export class Usage {
  tenants: Tenant[] | null = null;
  /** The sums over all clients. Empty when some may be missing. */
  readings: Partial<GpuMetrics> = {};

  private counters = new Map<string, Map<string, Engine>>();
  private readAt = 0;

  constructor(
    private readonly driver: DriverName,
    private readonly isIntegrated: boolean,
  ) {}

  /** `holdings` are by pid, and were read at `now`. */
  update(holdings: Holding[], now: number, isComplete: boolean): void {
    const owned = [...owners(holdings)];
    const clients = owned.map(([key, holding]) => ({
      ...holding,
      loads: this.loadsOf(holding.client, this.counters.get(key), now - this.readAt),
      bytes: this.bytesOf(holding.client),
    }));
    this.counters = new Map(owned.map(([key, { client }]) => [key, this.highest(client, this.counters.get(key))]));
    this.readAt = now;
    this.tenants = keepIfSame(this.tenants, this.tenantsOf(clients.filter(({ isKeeper }) => !isKeeper)));
    this.readings = isComplete ? this.totalsOf(clients) : {};
  }

  forget(): void {
    this.tenants = null;
    this.readings = {};
    this.counters.clear();
  }

  private totalsOf(clients: Measured[]): Partial<GpuMetrics> {
    if (this.driver === "radeon") return {};
    const video = { encoderPercent: busiest(clients, ENCODERS), decoderPercent: busiest(clients, DECODERS) };
    if (this.driver === "amdgpu") return video;
    return { ...video, utilizationPercent: busiest(clients), memoryUsedBytes: memoryOf(clients) };
  }

  private tenantsOf(clients: Measured[]): Tenant[] {
    const shown = new Map(this.tenants?.map(({ pid, utilizationPercent }) => [pid, utilizationPercent]));
    const byPid = new Map<number, Measured[]>();
    for (const client of clients) byPid.set(client.pid, [...(byPid.get(client.pid) ?? []), client]);
    const tenants = [...byPid].map(([pid, own]): Tenant => {
      const load = own.some(({ hasKfd }) => hasKfd) ? busiest(own) || null : busiest(own);
      const utilizationPercent = steadyLoad(shown.get(pid), load);
      return { pid, memoryBytes: memoryOf(own), type: typeOf(own), migInstanceId: null, utilizationPercent };
    });
    return tenants.sort((a, b) => (b.memoryBytes ?? 0) - (a.memoryBytes ?? 0) || a.pid - b.pid);
  }

  private loadsOf({ id, engines }: Client, earlier: Map<string, Engine> | undefined, seconds: number): Loads | null {
    // amdgpu leaves out the engines that a client has never used.
    if (!earlier || id === null || (engines.size === 0 && this.driver !== "amdgpu")) return null;
    const loads: Loads = new Map();
    for (const [name, { busy, elapsed, capacity }] of engines) {
      const before = earlier.get(name);
      const span = elapsed === undefined ? seconds * NANOSECONDS : elapsed - (before?.elapsed ?? elapsed);
      if (span <= 0) return null;
      loads.set(name, (100 * Math.max(0, busy - (before?.busy ?? 0))) / span / capacity);
    }
    return loads;
  }

  /** A driver may report less than it did before, and then the earlier figure stands until it has caught up. */
  private highest({ engines }: Client, earlier: Map<string, Engine> | undefined): Map<string, Engine> {
    const kept = new Map(earlier);
    for (const [name, engine] of engines) {
      kept.set(name, { ...engine, busy: Math.max(engine.busy, earlier?.get(name)?.busy ?? 0) });
    }
    return kept;
  }

  /** A GPU inside a processor works from the host's memory, so all regions count. */
  private bytesOf({ memory }: Client): number | null {
    const counted = [...memory].filter(([region]) => this.isIntegrated || OWN_MEMORY.test(region));
    return memory.size === 0 ? null : sum(counted.map(([, bytes]) => bytes));
  }
}
