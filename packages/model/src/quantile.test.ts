import { expect, test } from "vitest";
import { medianOf, quantileOf } from "./quantile";

test("quantiles sort by value, interpolate, and are NaN for nothing", () => {
  expect([[10, 9, 100], [4, 1, 3, 2], [7], []].map(medianOf)).toEqual([10, 2.5, 7, Number.NaN]);
  expect([0, 0.25, 1].map((share) => quantileOf([30, 10, 20], share))).toEqual([10, 15, 30]);
});
