import { limits } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Demand, planRead } from "./plan";

const DAY = 86_400;
const NOW = 20_000 * DAY;
const daysAgo = (days: number) => (NOW - days * DAY) / 60;
const keptFrom = { seconds: daysAgo(7), minutes: daysAgo(90), hours: daysAgo(1826), fleet: daysAgo(1826) };

const plan = (days: number, demand: Partial<Demand>) =>
  planRead({ from: NOW - days * DAY, to: NOW, fleet: false, series: 1, traces: 1, ...demand }, keptFrom);

test.each([
  [1, 1, false, "seconds", 1],
  [7, 61, false, "seconds", 61],
  [7, 120, false, "minutes", 120],
  [7, 7200, false, "hours", 7200],
  [8, 61, false, "minutes", 120],
  [8, 3599, false, "hours", 3600],
  [91, 120, false, "hours", 3600],
  [3000, 5000, false, "hours", 7200],
  [1, 1, true, "fleet", 60],
  [100, 600, true, "fleet", 600],
])("%i days at %i s (fleet: %s) come from the %s tier at %i s", (days, stepSeconds, fleet, tier, step) => {
  expect(plan(days, { stepSeconds, fleet })).toMatchObject({ tier, grid: { stepSeconds: step } });
});

test.each([
  [900, 1, 1],
  [3600, 5, 10],
  [DAY, 120, 300],
  [7 * DAY, 900, 3600],
])("%i s get a step of %i s for a GPU's page, and of %i s for a host of eight", (seconds, ofGpu, ofHost) => {
  const steps = [20, 59].map((traces) => plan(0, { from: NOW - seconds, traces }).grid.stepSeconds);
  expect(steps).toEqual([ofGpu, ofHost]);
});

test.each([
  [2, { stepSeconds: 1 }, "stepSeconds", /172800 points for each trace.*stepSeconds=2\./],
  [1, { stepSeconds: 1, traces: 18 }, "stepSeconds", /points in all.*stepSeconds=5\./],
  [7, { stepSeconds: 3601, series: 128, traces: 128 }, "stepSeconds", /stored rows.*stepSeconds=10800\./],
  [1, { stepSeconds: 0.5 }, "stepSeconds", /whole number/],
  [-1, {}, "from", /before `to`/],
  [1, { traces: 10 ** 6 }, "from", /too much for one answer/],
])("refuses %i days with %o", (days, demand, field, message) => {
  const errors = [{ field, message: expect.stringMatching(message) }];
  expect(() => plan(days, demand)).toThrow(expect.objectContaining({ status: 400, extra: { errors } }));
});

test("finds a default step within the limits for any range, up to the largest host", () => {
  const seconds = fc.oneof(fc.integer({ min: 60, max: 7 * DAY }), fc.integer({ min: 60, max: 1826 * DAY }));
  fc.assert(
    fc.property(seconds, fc.integer({ min: 1, max: limits.seriesPerHost }), fc.boolean(), (range, series, fleet) => {
      const { from, stepSeconds, steps } = plan(0, { from: NOW - range, series, traces: 18 * series, fleet }).grid;
      expect(steps).toBeLessThanOrEqual(Math.min(1000, limits.pointsPerAnswer / (18 * series)));
      expect([from % stepSeconds, from <= NOW - range, from + steps * stepSeconds >= NOW]).toEqual([0, true, true]);
    }),
  );
});
