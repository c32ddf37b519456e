import { expect, test } from "vitest";
import { labelPairs, parseLabels } from "./labels";

test("labels survive being edited as text", () => {
  const labels = { rack: "a1", note: "x=1, y=2", empty: "", constructor: "plain" };
  expect(parseLabels(`\n${labelPairs(labels).join(" \r\n")}\n`)).toEqual(labels);
});

test.each([
  ["rack", /key=value/],
  ["a=1\na=2", /given twice/],
  ["my rack=1", /key starts with a letter/],
])("%j is refused", (text, reason) => {
  expect(() => parseLabels(text)).toThrow(reason);
});
