import type { DiskUse, Retention, TierUse } from "@warpwatch/model";
import { MINUTES_PER_DAY, partitionMinutes } from "@warpwatch/store";

const DAY_MS = 86_400_000;
/** Rollups write once an hour, so a shorter span could be far off. */
const SHORTEST_SPAN_MS = 3 * 3_600_000;

export interface SizeReading {
  /** Milliseconds since 1970. */
  at: number;
  /** Bytes by table, named with its schema. */
  sizes: Record<string, number>;
}

export interface Evidence {
  present: SizeReading;
  /** Oldest first. */
  readings: SizeReading[];
  retention: Retention;
  freeBytes: number | null;
}

type TierName = TierUse["tier"];

function tierOf(table: string): TierName {
  const [, name] = /^telemetry\.(seconds|minutes|hours|fleet)_/.exec(table) ?? [];
  return name === "fleet" ? "hours" : ((name as TierName | undefined) ?? "other");
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const sumIfKnown = (values: (number | null)[]): number | null =>
  values.every((value) => value !== null) ? sum(values) : null;

/** Table by table, so that a partition that expired meanwhile takes nothing away. */
function growthOf(tier: TierName, readings: SizeReading[]): number | null {
  const [first, last] = [readings[0], readings.at(-1)];
  if (!first || !last || last.at - first.at < SHORTEST_SPAN_MS) return null;
  const tables = Object.entries(last.sizes).filter(([table]) => tierOf(table) === tier);
  const grown = sum(tables.map(([table, bytes]) => bytes - (first.sizes[table] ?? 0)));
  return grown > 0 ? Math.round((grown * DAY_MS) / (last.at - first.at)) : null;
}

function useOf(tier: TierName, { present, readings, retention }: Evidence): TierUse {
  const bytes = sum(Object.entries(present.sizes).map(([table, size]) => (tierOf(table) === tier ? size : 0)));
  const growthBytesPerDay = growthOf(tier, readings);
  if (tier === "other") return { tier, bytes, keptDays: null, growthBytesPerDay, levelBytes: null };
  const keptDays = retention[`${tier}Days`];
  // A partition is dropped only once all of it is too old.
  const mostDays = keptDays + partitionMinutes[tier] / MINUTES_PER_DAY;
  const levelBytes = growthBytesPerDay === null ? null : Math.round(growthBytesPerDay * mostDays);
  return { tier, bytes, keptDays, growthBytesPerDay, levelBytes };
}

/** Each tier grows until it reaches its level. Null when they all do so within the free space. */
function daysUntilFull(tiers: TierUse[], freeBytes: number): number | null {
  const growing = tiers
    .flatMap(({ bytes, growthBytesPerDay: rate, levelBytes }) =>
      rate !== null && levelBytes !== null && levelBytes > bytes ? { rate, days: (levelBytes - bytes) / rate } : [],
    )
    .sort((one, other) => one.days - other.days);
  let left = freeBytes;
  for (const [index, { rate, days }] of growing.entries()) {
    const untilFull = left / sum(growing.slice(index).map((tier) => tier.rate));
    if (untilFull <= days) return untilFull;
    left -= rate * days;
  }
  return null;
}

export function forecast(evidence: Evidence): DiskUse {
  const { present, freeBytes } = evidence;
  const sampled = (["seconds", "minutes", "hours"] as const).map((tier) => useOf(tier, evidence));
  const other = useOf("other", evidence);
  const tiers = [...sampled, other];
  const growth = sumIfKnown(sampled.map(({ growthBytesPerDay }) => growthBytesPerDay));
  const levelBytes = sumIfKnown([...sampled.map((tier) => tier.levelBytes), other.bytes]);
  const days = freeBytes === null ? null : daysUntilFull(sampled, freeBytes);
  const isKnownToFit = freeBytes !== null && levelBytes !== null;
  return {
    tiers,
    bytes: sum(tiers.map(({ bytes }) => bytes)),
    growthBytesPerDay: growth === null ? null : growth + (other.growthBytesPerDay ?? 0),
    levelBytes,
    freeBytes,
    willFill: days !== null || (isKnownToFit ? false : null),
    fullAt: days === null ? null : new Date(present.at + days * DAY_MS).toISOString(),
  };
}
