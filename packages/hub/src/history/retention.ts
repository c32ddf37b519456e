import { type Retention, retentionSchema } from "@warpwatch/model";
import { MINUTES_PER_DAY, partitionStart, type Store, type Tier } from "@warpwatch/store";
import type { Bounds } from "./judge";

export const defaultRetention: Retention = { secondsDays: 7, minutesDays: 90, hoursDays: 1826 };

const RETENTION_KEY = "retention";
const CLOCK_KEY = "retention-clock";
/** How much faster than real time the trusted clock may run, to make up for the time when no hub ran. */
const CATCH_UP_SPEED = 4;
const SECONDS_PER_DAY = 86_400;

const settingOfTier: Record<Tier, keyof Retention> = {
  seconds: "secondsDays",
  minutes: "minutesDays",
  hours: "hoursDays",
  fleet: "hoursDays",
};

export const wallSecond = (): number => Date.now() / 1000;

/** For each tier, the first minute that it still holds. */
export type KeptFrom = Record<Tier, number>;

/**
 * Decides what is too old. Age is counted on a stored clock that follows the wall clock but cannot jump, so that a
 * wall clock set a year ahead deletes nothing.
 */
export class RetentionPolicy {
  private retention = defaultRetention;
  private trustedSecond = wallSecond();
  private advancedAt = performance.now();
  private expiredBefore: Partial<KeptFrom> = {};

  constructor(
    private readonly store: Store,
    private readonly fixed: Partial<Retention>,
  ) {}

  async start(): Promise<void> {
    const data = { key: CLOCK_KEY, value: wallSecond() };
    await this.store.prisma.setting.createMany({ data, skipDuplicates: true });
    await this.load();
  }

  /** Reads what this hub or another has stored. */
  async load(): Promise<Retention> {
    const settings = await this.store.prisma.setting.findMany({ where: { key: { in: [RETENTION_KEY, CLOCK_KEY] } } });
    const stored = new Map(settings.map(({ key, value }) => [key, value]));
    const chosen = retentionSchema.safeParse(stored.get(RETENTION_KEY)).data ?? defaultRetention;
    this.retention = {
      secondsDays: this.fixed.secondsDays ?? chosen.secondsDays,
      minutesDays: this.fixed.minutesDays ?? chosen.minutesDays,
      hoursDays: this.fixed.hoursDays ?? chosen.hoursDays,
    };
    this.trustedSecond = Number(stored.get(CLOCK_KEY) ?? wallSecond());
    this.expiredBefore = await this.store.telemetry.partitions.expiredBefore();
    return this.retention;
  }

  async set(retention: Retention): Promise<void> {
    await this.save(RETENTION_KEY, retention);
    await this.load();
  }

  bounds(): Bounds {
    const { secondsDays, hoursDays } = this.retention;
    const oldest = (days: number): number => this.trustedNow() - days * SECONDS_PER_DAY;
    return { now: wallSecond(), oldestSample: oldest(secondsDays), oldestEvent: oldest(hoursDays) };
  }

  keptFrom(): KeptFrom {
    const now = this.trustedNow() / 60;
    const of = (tier: Tier): number =>
      Math.max(
        partitionStart(tier, now - this.retention[settingOfTier[tier]] * MINUTES_PER_DAY),
        // What a shorter retention removed stays gone. No retention removes the last day, unless the clock was wrong.
        Math.min(this.expiredBefore[tier] ?? 0, Math.floor(now) - MINUTES_PER_DAY),
      );
    return { seconds: of("seconds"), minutes: of("minutes"), hours: of("hours"), fleet: of("fleet") };
  }

  /** Moves the trusted clock on and removes what is too old, for the holder of the lease. Gives the tables dropped. */
  async expire(): Promise<string[]> {
    await this.advanceClock();
    const now = { wall: wallSecond() / 60, trusted: this.trustedNow() / 60 };
    const dropped: string[] = [];
    for (const [tier, setting] of Object.entries(settingOfTier) as [Tier, keyof Retention][]) {
      dropped.push(...(await this.store.telemetry.partitions.expire(tier, this.retention[setting], now)));
    }
    const oldestEvent = new Date(Math.max(0, this.bounds().oldestEvent) * 1000);
    await this.store.prisma.event.deleteMany({ where: { at: { lt: oldestEvent } } });
    await this.load();
    return dropped;
  }

  private trustedNow(): number {
    return Math.min(this.trustedSecond, wallSecond());
  }

  private async advanceClock(): Promise<void> {
    // A hub that has long been without the lease must not spend the time that its holder has spent already.
    const elapsedSeconds = Math.min((performance.now() - this.advancedAt) / 1000, 600);
    this.advancedAt = performance.now();
    const furthest = Math.min(wallSecond(), this.trustedSecond + CATCH_UP_SPEED * elapsedSeconds);
    this.trustedSecond = Math.max(this.trustedSecond, furthest);
    await this.save(CLOCK_KEY, this.trustedSecond);
  }

  private async save(key: string, value: Retention | number): Promise<void> {
    await this.store.prisma.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
  }
}
