import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, metricChart } from "./lines";
import { condensed, joinLive, pointNear, readingsOf, runsOf } from "./points";

const pointsFrom = (readings) => readings.map(([x, y]) => ({ x, y, min: y, max: y }));
const rounded = (points) => points.map((point) => ({ ...point, y: expect.closeTo(point.y, 6) }));

test("wherever the fetch falls, joining gives what a later fetch would", () => {
  const values = fc.array(fc.nat(100), { minLength: 1, maxLength: 80 });
  fc.assert(
    fc.property(values, fc.constantFrom(1, 2, 5, 10), fc.nat(80), fc.nat(20), (all, stepSeconds, cut, overlap) => {
      const readings = all.map((value, at) => [1000 + at, value]);
      const known = Math.min(cut, all.length);
      const stored = condensed(pointsFrom(readings.slice(0, known)), stepSeconds);
      const live = readings.slice(Math.max(0, known - overlap));
      const joined = joinLive(stored, live, { metric: "powerWatts", stepSeconds, fetchedAt: 1000.5 + known });
      expect(joined).toEqual(rounded(condensed(pointsFrom(readings), stepSeconds)));
    }),
  );
});

test("a longer step keeps the peak", () => {
  const readings = [10, 10, 700, 0].map((value, at) => [40 + at, value]);
  expect(condensed(pointsFrom(readings), 4)).toEqual([{ x: 40, y: 180, min: 0, max: 700 }]);
});

test("flags join by bits, and each reason gets a lane", () => {
  const points = joinLive(
    pointsFrom([[10, 0x4]]),
    [
      [11, 0x8],
      [15, 0x4],
    ],
    { metric: "throttleReasons", stepSeconds: 5, fetchedAt: 11 },
  );
  expect(points[0]).toEqual({ x: 10, y: 0xc, min: 0, max: 0xc });
  const lanes = linesOf(metricChart("throttleReasons"), () => points);
  expect(lanes.map(({ label, points }) => [label, points.map(({ x }) => x)])).toEqual([
    ["power cap", [10, 15]],
    ["hardware slowdown", [10]],
  ]);
});

test("an unknown value or a missing GPU gives no reading", () => {
  const samples = [{ a: { powerWatts: 0 } }, { a: { powerWatts: null } }, {}].map((gpus, second) => ({ second, gpus }));
  expect(readingsOf(samples, "powerWatts", "a")).toEqual([[0, 0]]);
});

test("a missing step breaks the line, and the crosshair finds nothing in it", () => {
  const points = pointsFrom([0, 5, 15, 40, 45].map((x) => [x, 1]));
  expect(runsOf(points, 5).map((run) => run.map(({ x }) => x))).toEqual([[0, 5], [15], [40, 45]]);
  expect(pointNear(points, 4, 5)?.x).toBe(5);
  expect(pointNear(points, 27, 5)).toBeUndefined();
});
