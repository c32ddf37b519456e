import { gpuMetrics, hostMetrics, toStored } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LiveWindow, slotShapeOf, WINDOW_SECONDS } from "./live-window";

test("a window gives back its latest seconds as they were put, unknowns and gaps included", () => {
  const sample = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.option(fc.integer({ min: -60, max: 100 })));
  fc.assert(
    fc.property(fc.array(sample, { maxLength: 200, size: "max" }), (samples) => {
      const window = new LiveWindow(slotShapeOf([{ number: 1, scale: { base: 10, exponent: 0 }, range: [-60, 100] }]));
      let second = 1_800_000_000;
      const put = samples.map(([gap, value]) => {
        second += gap;
        window.put(second, [value]);
        return [second, value];
      });
      const from = second - WINDOW_SECONDS + 1;
      const read = window
        .blocks(from, second + 1)
        .flatMap(({ minute, columns }) => [...columns[0].values].map((value, index) => [minute * 60 + index, value]));
      expect(read.filter(([, value]) => !Number.isNaN(value))).toEqual(
        put.filter(([at, value]) => at >= from && value !== null),
      );
    }),
  );
});

test("recent readings are shorter at first, null in gaps, and null once samples stop", () => {
  const window = new LiveWindow(slotShapeOf([{ number: 1, scale: { base: 10, exponent: -1 }, range: [0, 100] }]));
  expect(window.recent(0, 5, 1000)).toEqual([]);
  for (const second of [1000, 1001, 1003]) window.put(second, [second - 999]);
  expect(window.recent(0, 60, 1005)).toEqual([0.1, 0.2, null, 0.4]);
  expect(window.recent(0, 2, 1005)).toEqual([null, 0.4]);
  expect(window.recent(0, 2, 1003 + WINDOW_SECONDS)).toEqual([null, null]);
});

test("both ends of every metric's range fit, beside each other and unknowns", () => {
  const metrics = [...gpuMetrics, ...hostMetrics];
  const window = new LiveWindow(slotShapeOf(metrics));
  const rowAt = (end) => metrics.map(({ range, scale }) => toStored(range[end], scale));
  for (const [index, row] of [rowAt(1), rowAt(0), [], rowAt(1)].entries()) window.put(1000 + index, row);
  expect(metrics.map((_, column) => window.recent(column, 4, 1003))).toEqual(
    metrics.map(({ range: [low, high] }) => [high, low, null, high]),
  );
});
