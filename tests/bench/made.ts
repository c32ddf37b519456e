import { readFileSync } from "node:fs";
import type { TallyLine, Total } from "../../packages/simulator/src/tally";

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
    /** Between two times in milliseconds, to the second. */
    valuesWithin: (from: number, to: number) =>
      lines
        .filter(({ at }) => at > from && at <= to)
        .flatMap((line) => line.minutes)
        .reduce((sum, [, { values }]) => sum + values, 0),
  };
}
