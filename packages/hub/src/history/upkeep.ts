import { minuteOf } from "@warpwatch/model";
import type { Log, Store } from "@warpwatch/store";
import { type RetentionPolicy, wallSecond } from "./retention";

const LEASE = { name: "history", seconds: 30, renewalMs: 5000 };
const EXPIRY_INTERVAL_MS = 60_000;
/** Hosts that trickle back or keep dropping must not stop the fleet's chart. */
const PAUSE = { longestMs: 90_000, onceInMs: 600_000 };
/** Agents spread a minute's uploads over the next one. */
const UPLOAD_DELAY_SECONDS = 65;

/** Every connected host has delivered the minutes before this one. */
export const settledMinute = (): number => minuteOf(wallSecond() - UPLOAD_DELAY_SECONDS);

/** Rollups and expiry, done by whichever hub holds the lease. */
export class Upkeep {
  private expiredAt = Number.NEGATIVE_INFINITY;
  private pause = { from: Number.NEGATIVE_INFINITY, until: Number.NEGATIVE_INFINITY };
  private stopping = false;

  constructor(
    private readonly store: Store,
    private readonly policy: RetentionPolicy,
    private readonly log: Log,
    private readonly hubId: string,
  ) {}

  /** Works until nothing is due, or the lease is another hub's. */
  async run(): Promise<void> {
    const { leases } = this.store;
    for (let busy = true; busy && !this.stopping; ) {
      await this.policy.load();
      if (!(await leases.hold(LEASE.name, this.hubId, LEASE.seconds))) return;
      const renewAt = performance.now() + LEASE.renewalMs;
      while (busy && !this.stopping && performance.now() < renewAt) {
        busy = performance.now() >= this.pause.until && (await this.takeTurn());
      }
      await this.expireIfDue();
    }
  }

  /** Only expiry goes on meanwhile. */
  putOff(seconds: number): void {
    const now = performance.now();
    const from = now - this.pause.from < PAUSE.onceInMs ? this.pause.from : now;
    const until = Math.min(from + PAUSE.longestMs, Math.max(this.pause.until, now + seconds * 1000));
    this.pause = { from, until };
  }

  /** Makes a run in progress end soon. */
  interrupt(): void {
    this.stopping = true;
  }

  releaseLease(): Promise<void> {
    return this.store.leases.release(LEASE.name, this.hubId);
  }

  /** A little of each job, so that a large fleet's hourly rollup does not hold back its chart. False if none was due. */
  private async takeTurn(): Promise<boolean> {
    const { telemetry } = this.store;
    const settled = settledMinute();
    const worked = [
      await telemetry.rollUpFleet(settled),
      await telemetry.rollUpHours(settled),
      await telemetry.purgeSeries(),
    ];
    return worked.includes(true);
  }

  private async expireIfDue(): Promise<void> {
    if (this.stopping || performance.now() - this.expiredAt < EXPIRY_INTERVAL_MS) return;
    this.expiredAt = performance.now();
    const dropped = await this.policy.expire();
    if (dropped.length > 0) this.log.info({ dropped }, "removed expired history");
  }
}
