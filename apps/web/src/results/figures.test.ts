import { expect, test } from "vitest";
import { headlineOf } from "./figures";

const measurements = [
  { name: "size", value: 2, unit: "GB", better: null },
  { name: "read", value: 900, unit: "GB/s", better: "higher" },
  { name: "write", value: 500, unit: "GB/s", better: "higher" },
];
const slowBy = (name, differencePercent) => ({ name, fleet: { slow: true, differencePercent }, history: null });

test("a result is headed by the measurement that its sentence names, or else by the first that is judged", () => {
  const assessment = { measurements: [slowBy("read", -12), slowBy("write", -40)] };
  expect(headlineOf({ measurements, assessment })).toBe("write 500 GB/s");
  expect(headlineOf({ measurements, assessment: null })).toBe("read 900 GB/s");
  expect(headlineOf({ measurements: [], assessment: null })).toBe("");
});
