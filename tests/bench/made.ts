import { readFileSync } from "node:fs";
import type { TallyLine, Total } from "../../packages/simulator/src/tally";
import { sum } from "../support/cost";

export function addTo(totals: Map<number, Total>, minute: number, { values, checksum }: Total): void {
  const earlier = totals.get(minute) ?? { values: 0, checksum: 0 };
  totals.set(minute, { values: earlier.values + values, checksum: (earlier.checksum + checksum) | 0 });
}

/** What `warpwatch simulate --tally` has said so far. */
export function readTally(path: string) {
  const wholeLines = readFileSync(path, "utf8").split("\n").slice(0, -1);
  const lines = wholeLines.map((line): TallyLine => JSON.parse(line));
  const minutes = new Map<number, Total>();
  for (const [minute, total] of lines.flatMap((line) => line.minutes)) addTo(minutes, minute, total);
  return {
    minutes,
    taken: lines.flatMap(({ taken }) => taken),
    /** Values a millisecond, from the first line to the last between two times. */
    rateWithin(from: number, to: number): number {
      const [first, ...rest] = lines.filter(({ at }) => at >= from && at <= to);
      const values = sum(rest.flatMap((line) => line.minutes).map(([, total]) => total.values));
      return values / ((rest.at(-1)?.at ?? Number.NaN) - first?.at);
    },
  };
}
