import fc from "fast-check";
import { expect, test } from "vitest";
import { type Evidence, forecast } from "./forecast";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const retention = { secondsDays: 7, minutesDays: 93, hoursDays: 944 };

const yesterday = {
  "telemetry.seconds_20270101": 9000,
  "telemetry.seconds_20270108": 600,
  "telemetry.minutes_20270107": 100,
  "telemetry.hours_20261203": 10,
  "telemetry.fleet_20261203": 10,
  "public.events": 500,
};
// One partition has expired, and one has begun.
const today = {
  "telemetry.seconds_20270108": 1000,
  "telemetry.seconds_20270109": 600,
  "telemetry.minutes_20270107": 200,
  "telemetry.hours_20261203": 16,
  "telemetry.fleet_20261203": 14,
  "public.events": 505,
};
const present = { at: DAY, sizes: today };
const known = { present, readings: [{ at: 0, sizes: yesterday }, present], retention, freeBytes: null };
const of = (change: Partial<Evidence>) => forecast({ ...known, ...change });

test("each tier's growth and level come from its tables, whatever has expired", () => {
  expect(of({})).toEqual({
    tiers: [
      { tier: "seconds", bytes: 1600, keptDays: 7, growthBytesPerDay: 1000, levelBytes: 8000 },
      { tier: "minutes", bytes: 200, keptDays: 93, growthBytesPerDay: 100, levelBytes: 10_000 },
      { tier: "hours", bytes: 30, keptDays: 944, growthBytesPerDay: 10, levelBytes: 10_000 },
      { tier: "other", bytes: 505, keptDays: null, growthBytesPerDay: 5, levelBytes: null },
    ],
    ...{ bytes: 2335, growthBytesPerDay: 1115, levelBytes: 28_505 },
    ...{ freeBytes: null, willFill: null, fullAt: null },
  });
});

test.each([
  ["no readings", []],
  ["too short a span", [{ at: DAY - 2 * HOUR, sizes: yesterday }, present]],
  ["no growth", [{ at: 0, sizes: today }, present]],
])("with %s the forecast is unknown, and not zero", (_, readings) => {
  const use = of({ readings, freeBytes: 1 });
  expect(use).toMatchObject({ bytes: 2335, growthBytesPerDay: null, levelBytes: null, willFill: null, fullAt: null });
  expect(use.tiers.flatMap((tier) => [tier.growthBytesPerDay, tier.levelBytes])).toEqual(Array(8).fill(null));
});

test("the disk fills on the day that a day-by-day sum says, or never", () => {
  const { tiers } = of({});
  const grownAfter = (days: number) =>
    tiers
      .slice(0, 3)
      .reduce((sum, tier) => sum + Math.min(tier.growthBytesPerDay * days, tier.levelBytes - tier.bytes), 0);
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 30_000 }), (freeBytes) => {
      const { willFill, fullAt } = of({ freeBytes });
      expect(willFill).toBe(freeBytes <= grownAfter(Number.MAX_SAFE_INTEGER));
      if (willFill) expect(grownAfter((Date.parse(fullAt) - present.at) / DAY)).toBeCloseTo(freeBytes);
      else expect(fullAt).toBeNull();
    }),
  );
});
