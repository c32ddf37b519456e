import { IDLE_HOLDER, type Row, readerOf, UNSEEN_HOLDER, USAGE_EVENT, usageLimits } from "@warpwatch/model";
import type { Stamp } from "../clock";
import type { Observation } from "../collectors/sampler";
import { Chore } from "../collectors/timing";
import type { NewEvent } from "../spool";
import { GpuAccount, type Write } from "./gpu-account";

const watts = readerOf("powerWatts");
const verdictFlag = readerOf("verdictFlags");
const utilization = readerOf("utilizationPercent");
const smActivity = readerOf("smActivePercent");
/** So that a batch of the spool still fits an upload. */
const EVENTS_PER_SECOND = 32;
/** Past this, processes come and go faster than they can be told, and their time counts as no data. */
const MOST_WAITING = 20_000;
/** Each early upload repeats the minute's usage so far. */
const NEWS_SECONDS = 20;
const NONE: readonly NewEvent[] = [];

interface Waiting {
  gpuId: string;
  to: number;
  part: Parameters<Write>[1];
}

/** Turns a host's seconds into `usage` events. docs/usage.md has the rules. */
export class Accountant {
  private readonly accounts = new Map<string, GpuAccount>();
  private readonly waiting: Waiting[] = [];
  private readonly earlyUploads = new Chore(NEWS_SECONDS);
  private last: Stamp | null = null;
  private seen: Observation | null = null;
  /** Counts on by the boot clock where the hub's clock jumps, so that parts keep their lengths and ages. */
  private second = 0;
  private hasNews = false;

  count(stamp: Stamp, observation: Observation, gpus: readonly [id: string, row: Row | null][]): void {
    const { last, seen } = this;
    if (last) {
      const elapsed = Math.max(1, Math.round(stamp.bootSeconds - last.bootSeconds));
      const stated = stamp.second - last.second;
      const hasJumped = stated < 1 || Math.abs(stated - elapsed) > 1;
      if (hasJumped || stretchOf(stamp) !== stretchOf(last)) this.close();
      this.second += hasJumped ? elapsed : stated;
    }
    this.last = stamp;
    this.seen = observation;
    if (observation.status !== seen?.status || observation.facts !== seen.facts) this.see(stamp, observation);
    for (const [id, row] of gpus) {
      if (!row && !isAsleep(observation, id)) continue;
      this.accounts.get(id)?.count(this.second, watts(row), verdictFlag(row), busyPercent(row));
    }
  }

  /** Ends every GPU's stretch, as before an exit. */
  close(): void {
    for (const account of this.accounts.values()) account.close();
  }

  /** The next few, to be recorded with the last second that was counted. */
  takeEvents(): readonly NewEvent[] {
    if (this.waiting.length === 0) return NONE;
    return this.waiting.splice(0, EVENTS_PER_SECOND).map(({ gpuId, to, part }) => {
      const isProcess = part.holder !== IDLE_HOLDER && part.holder !== UNSEEN_HOLDER;
      this.hasNews ||= isProcess && (part.hasEnded === true || "command" in part);
      return { kind: USAGE_EVENT, gpuId, data: { ...part, endedSecondsAgo: this.second + 1 - to } };
    });
  }

  /** True when a process's start or end should not wait for the minute's upload. */
  claimUpload({ bootSeconds }: Stamp): boolean {
    if (!this.hasNews || !this.earlyUploads.claim(bootSeconds)) return false;
    this.hasNews = false;
    return true;
  }

  private see({ bootId }: Stamp, { facts, status }: Observation): void {
    for (const [id, account] of this.accounts) {
      if (facts.gpus.some((gpu) => gpu.id === id)) continue;
      account.close();
      this.accounts.delete(id);
    }
    for (const gpu of facts.gpus) {
      const account = this.accounts.get(gpu.id) ?? this.open(bootId, gpu.id);
      const ofGpu = status.gpus.find(({ id }) => id === gpu.id);
      account.see(this.second, gpu, ofGpu);
    }
  }

  private open(bootId: string, gpuId: string): GpuAccount {
    const account = new GpuAccount(bootId, (to, part) => {
      if (this.waiting.length < MOST_WAITING) this.waiting.push({ gpuId, to, part });
    });
    this.accounts.set(gpuId, account);
    return account;
  }
}

const stretchOf = ({ second }: Stamp): number => Math.floor(second / usageLimits.stretchSeconds);

/** As the verdicts have it: the driver's utilisation covers only part of a second. */
function busyPercent(row: Row | null): number | null {
  const percent = utilization(row);
  return percent === null ? null : Math.max(percent, smActivity(row) ?? 0);
}

const isAsleep = ({ status }: Observation, gpuId: string): boolean =>
  status.gpus.some(({ id, state }) => id === gpuId && state === "asleep");
