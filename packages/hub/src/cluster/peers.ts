import type { Store } from "@warpwatch/store";

const LEASE_PREFIX = "hub:";
/** An agent takes up to 25 s to notice that its hub has gone silent, and some more to reach another. */
const LEASE_SECONDS = 40;
/** After this long without the database, the others' leases may have lapsed for the same reason. */
const BREAK_MS = 10_000;

/** The other hubs that are alive on this database. Each holds a lease of its own. */
export class Peers {
  private ids = new Set<string>();
  private answeredAt = Number.POSITIVE_INFINITY;
  private forgivingUntil = 0;

  constructor(private readonly parts: { store: Store; hubId: string }) {}

  get exist(): boolean {
    return this.ids.size > 0;
  }

  get all(): string[] {
    return [...this.ids];
  }

  has(hubId: string | null): boolean {
    return hubId !== null && this.ids.has(hubId);
  }

  /** Says that this hub is alive, and its hosts online, for so much longer. */
  async holdLease(seconds = LEASE_SECONDS): Promise<void> {
    const { store, hubId } = this.parts;
    await store.leases.hold(LEASE_PREFIX + hubId, hubId, seconds);
  }

  releaseLease(): Promise<void> {
    return this.parts.store.leases.release(LEASE_PREFIX + this.parts.hubId, this.parts.hubId);
  }

  async refresh(): Promise<void> {
    const { store, hubId } = this.parts;
    const alive = (await store.leases.holders(LEASE_PREFIX)).filter((holder) => holder !== hubId);
    const now = performance.now();
    if (now - this.answeredAt > BREAK_MS) this.forgivingUntil = now + BREAK_MS;
    this.answeredAt = now;
    this.ids = new Set(now < this.forgivingUntil ? [...this.ids, ...alive] : alive);
  }
}
