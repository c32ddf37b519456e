import { expect, test } from "vitest";
import { MAX_STORED } from "./block/integers";
import { gpuMetrics, hostMetrics } from "./metrics";
import { fromRow, toRow, toStored } from "./readings";

test("a glitch is dropped, not clamped, and a fan may pass 100 %", () => {
  const read = (readings) => fromRow(gpuMetrics, toRow(gpuMetrics, readings));
  expect(read({ utilizationPercent: 1980 }).utilizationPercent).toBeNull();
  expect(read({ utilizationPercent: 4_294_967_295 }).utilizationPercent).toBeNull();
  expect(read({ powerWatts: Number.NaN }).powerWatts).toBeNull();
  expect(read({ fanPercent: 115, powerWatts: 0.31, smClockMhz: 0 })).toMatchObject({
    fanPercent: 115,
    powerWatts: 0.3,
    smClockMhz: 0,
    temperatureCelsius: null,
  });
});

test("metrics have distinct numbers and names, and their whole range can be stored", () => {
  const all = [...gpuMetrics, ...hostMetrics];
  for (const key of ["number", "name", "prometheusName"]) {
    expect(new Set(all.map((metric) => metric[key])).size).toBe(all.length);
  }
  for (const { range, scale } of all) expect(toStored(range[1], scale)).toBeLessThanOrEqual(MAX_STORED);
});
