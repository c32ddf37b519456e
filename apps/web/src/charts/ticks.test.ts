import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { timeTicks, valueTicks } from "./ticks";

afterEach(() => vi.unstubAllEnvs());

test("time ticks are few, in order and within the span, also across a change of clocks", () => {
  vi.stubEnv("TZ", "Europe/Berlin");
  const change = Date.parse("2026-03-29T01:00:00Z") / 1000;
  fc.assert(
    fc.property(fc.integer({ min: 10, max: 85 }), fc.integer({ min: 3, max: 20 }), (size, most) => {
      const half = Math.round(10 ** (size / 10) / 2);
      const values = timeTicks({ from: change - half, to: change + half }, most).map(({ value }) => value);
      expect(values.length).toBeLessThanOrEqual(most + 2);
      expect(values).toEqual([...new Set(values)].sort((one, other) => one - other));
      expect(values.filter((value) => Math.abs(value - change) > half)).toEqual([]);
    }),
  );
});

test("days start at local midnight", () => {
  vi.stubEnv("TZ", "Asia/Kolkata");
  const from = Date.parse("2026-01-01T00:00:00Z") / 1000;
  expect(timeTicks({ from, to: from + 3 * 86_400 }, 3)[0].value).toBe(from + 18.5 * 3600);
});

test("value ticks are round and reach the extremes", () => {
  expect(valueTicks("percent", 0, 3, 4)).toEqual([0, 25, 50, 75, 100]);
  expect(valueTicks("watts", 0, 700, 4)).toEqual([0, 200, 400, 600, 800]);
  expect(valueTicks("bytes", 0, 79.6 * 2 ** 30, 4).map((bytes) => bytes / 2 ** 30)).toEqual([0, 20, 40, 60, 80]);
  expect(valueTicks("celsius", -5, 50, 4)).toEqual([-20, 0, 20, 40, 60]);
});
