import { readFileSync } from "node:fs";
import { type Block, emptyBlock, gpuMetrics, layoutOf, setRow, toRow } from "@warpwatch/model";

const rows = readFileSync(new URL("../verdicts/captures/h200.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => toRow(gpuMetrics, JSON.parse(line).metrics));

/** A minute of a real H200 under changing loads. Each minute starts a second further into the capture. */
export function capturedBlock(minute: number): Block {
  const block = emptyBlock(minute, layoutOf(gpuMetrics));
  const first = minute % (rows.length - 59);
  for (let second = 0; second < 60; second++) setRow(block, minute * 60 + second, rows[first + second]);
  return { minute, columns: block.columns.filter(({ values }) => !Number.isNaN(values[0])) };
}
