import type { GpuMetrics } from "@warpwatch/model";
import { keepIfSame } from "../changes";
import { countOrNull, type Tenant } from "../collector";
import { steadyLoad } from "../processes/load";
import { Account, type Loads } from "./account";
import type { Client } from "./fdinfo";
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

const INIT = 1;
/** Intel's video engines do both jobs. */
const ENCODERS = /^(?:enc|enc_1|video|vcs)$/;
const DECODERS = /^(?:dec|jpeg|video|vcs)$/;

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

/** Several clients together. */
class Total {
  bytes: number | null = 0;
  type: Tenant["type"] = null;
  hasKfd = false;

  private readonly loads: Loads = new Map();
  private isEmpty = true;
  private isMeasured = false;

  add({ bytes, loads, type }: Account, hasKfd: boolean): void {
    this.bytes = this.bytes === null || bytes === null ? null : countOrNull(this.bytes + bytes);
    if (this.type !== "graphics") this.type = type ?? this.type;
    this.hasKfd ||= hasKfd;
    this.isEmpty = false;
    this.isMeasured ||= loads !== null;
    for (const [name, percent] of loads ?? []) this.loads.set(name, (this.loads.get(name) ?? 0) + percent);
  }

  /** The load on the busiest class of engines. Null when there are clients, and none's load is known. */
  busiest(engines?: RegExp): number | null {
    if (!this.isEmpty && !this.isMeasured) return null;
    let most = 0;
    for (const [name, percent] of this.loads) if (!engines || engines.test(name)) most = Math.max(most, percent);
    // The counters are not read at one instant, so a full engine can come out a little over.
    return Math.min(100, most);
  }
}

/** Who uses one card and how much, from successive readings of its clients. */
export class Usage {
  tenants: Tenant[] | null = null;
  /** The sums over all clients. Empty when some may be missing. */
  readings: Partial<GpuMetrics> = {};

  private readonly accounts = new Map<string, Account>();

  constructor(
    private readonly driver: DriverName,
    private readonly isIntegrated: boolean,
  ) {}

  /** `holdings` are by pid, and were read at `now`. */
  update(holdings: Holding[], now: number, isComplete: boolean): void {
    const owned = owners(holdings);
    for (const key of this.accounts.keys()) if (!owned.has(key)) this.accounts.delete(key);
    const all = new Total();
    const byPid = new Map<number, Total>();
    owned.forEach(({ pid, isKeeper, hasKfd, client }, key) => {
      const account = this.accounts.get(key) ?? new Account(this.driver, this.isIntegrated);
      this.accounts.set(key, account);
      account.update(client, now);
      all.add(account, hasKfd);
      // Any program can take a keeper's name, so that alone does not keep it off the list.
      if (pid === INIT && isKeeper) return;
      const own = byPid.get(pid) ?? new Total();
      own.add(account, hasKfd);
      byPid.set(pid, own);
    });
    this.tenants = keepIfSame(this.tenants, this.tenantsOf(byPid));
    this.readings = isComplete ? this.readingsOf(all) : {};
  }

  forget(): void {
    this.tenants = null;
    this.readings = {};
    this.accounts.clear();
  }

  private readingsOf(all: Total): Partial<GpuMetrics> {
    if (this.driver === "radeon") return {};
    const video = { encoderPercent: all.busiest(ENCODERS), decoderPercent: all.busiest(DECODERS) };
    if (this.driver === "amdgpu") return video;
    return { ...video, utilizationPercent: all.busiest(), memoryUsedBytes: all.bytes };
  }

  private tenantsOf(byPid: Map<number, Total>): Tenant[] {
    const shown = new Map(this.tenants?.map(({ pid, utilizationPercent }) => [pid, utilizationPercent]));
    const tenants = [...byPid].map(
      ([pid, own]): Tenant => ({
        pid,
        memoryBytes: own.bytes,
        type: own.hasKfd ? "compute" : own.type,
        migInstanceId: null,
        utilizationPercent: steadyLoad(shown.get(pid), own.hasKfd ? own.busiest() || null : own.busiest()),
      }),
    );
    return tenants.sort((a, b) => (b.memoryBytes ?? 0) - (a.memoryBytes ?? 0) || a.pid - b.pid);
  }
}
