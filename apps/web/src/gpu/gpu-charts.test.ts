import { gpuMetrics, metricByName } from "@warpwatch/model";
import { expect, test } from "vitest";
import { gpuCharts, splitReported } from "./gpu-charts";

const charts = gpuCharts({ id: "a", memoryTotalBytes: null, powerLimitWatts: null });

test("every metric of the catalogue is charted once, on an axis of its unit", () => {
  const charted = charts.flatMap(({ unit, lines }) => lines.map(({ metric }) => `${metric} ${unit}`));
  expect(charted.sort()).toEqual(gpuMetrics.map(({ name, unit }) => `${name} ${unit}`).sort());
});

test("what a GPU does not report is named instead of drawn", () => {
  const { reported, missing } = splitReported(charts, ({ metric }) => metric === "temperatureCelsius");
  expect(reported).toMatchObject([{ title: "Temperature", lines: [{ metric: "temperatureCelsius" }] }]);
  expect(missing).toHaveLength(gpuMetrics.length - 1);
  expect(missing).toContain(metricByName.memoryTemperatureCelsius.label);
});
