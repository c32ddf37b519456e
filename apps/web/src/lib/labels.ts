import { type Labels, labelProblem } from "@warpwatch/model";
import { ApiError } from "./api";

export function labelPairs(labels: Labels): string[] {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .sort();
}

/** Reads one `key=value` a line, and refuses the field `labels` as the hub would. */
export function parseLabels(text: string): Labels {
  const labels = new Map<string, string>();
  for (const line of text.split("\n").filter((line) => line.trim() !== "")) {
    const [before = "", ...after] = line.split("=");
    const key = before.trim();
    const value = after.join("=").trim();
    const repeated = labels.has(key) ? "this key is given twice" : null;
    const problem = after.length === 0 ? "write a label as key=value" : (labelProblem(key, value) ?? repeated);
    if (problem) throw new ApiError(problem, 0, [{ field: "labels", message: `“${line.trim()}”: ${problem}` }]);
    labels.set(key, value);
  }
  return Object.fromEntries(labels);
}
