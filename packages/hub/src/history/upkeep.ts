import { minuteOf } from "@warpwatch/model";
import type { Log, Store } from "@warpwatch/store";
import { type RetentionPolicy, wallSecond } from "./retention";

const LEASE = { name: "history", seconds: 30, renewalMs: 5000 };
const EXPIRY_INTERVAL_MS = 60_000;
/** Agents spread a minute's uploads over the next one. */
const UPLOAD_DELAY_SECONDS = 65;

/** Every connected host has delivered the minutes before this one. */
export const settledMinute = (): number => minuteOf(wallSecond() - UPLOAD_DELAY_SECONDS);

/** Rollups and expiry, done by whichever hub holds the lease. */
export class Upkeep {
  private expiredAt = Number.NEGATIVE_INFINITY;
  private stopping = false;

  constructor(
    private readonly store: Store,
    private readonly policy: RetentionPolicy,
    private readonly log: Log,
    private readonly hubId: string,
  ) {}

  /** Works until nothing is due, or the lease is another hub's. */
  async run(): Promise<void> {
    const { leases, telemetry } = this.store;
    for (let busy = true; busy && !this.stopping; ) {
      await this.policy.load();
      if (!(await leases.hold(LEASE.name, this.hubId, LEASE.seconds))) return;
      const renewAt = performance.now() + LEASE.renewalMs;
      // The jobs take turns, so that the hourly rollup of a large fleet does not hold back the fleet's chart.
      while (busy && !this.stopping && performance.now() < renewAt) {
        const settled = settledMinute();
        const worked = [
          await telemetry.rollUpFleet(settled),
          await telemetry.rollUpHours(settled),
          await telemetry.purgeSeries(),
        ];
        busy = worked.includes(true);
      }
      await this.expireIfDue();
    }
  }

  /** Makes a run in progress end soon. */
  interrupt(): void {
    this.stopping = true;
  }

  releaseLease(): Promise<void> {
    return this.store.leases.release(LEASE.name, this.hubId);
  }

  private async expireIfDue(): Promise<void> {
    if (this.stopping || performance.now() - this.expiredAt < EXPIRY_INTERVAL_MS) return;
    this.expiredAt = performance.now();
    const dropped = await this.policy.expire();
    if (dropped.length > 0) this.log.info({ dropped }, "removed expired history");
  }
}
