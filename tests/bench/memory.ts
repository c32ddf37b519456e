import { residentMebibytes } from "../support/cost";
import type { Figure } from "./figures";
import { counted } from "./report";
import type { Rig } from "./rig";
import { percentile } from "./statistics";
import { pidOf } from "./window";

const MOST_MEBIBYTES = 700;
const FLAT_GROWTH = 0.05;
const PARTS = 6;

/** The kernel's own high-water mark, which no sampling can miss. */
export const peakMemoryOf = (rig: Rig) => residentMebibytes([pidOf(rig.hub())], "VmHWM");

export function peakFigure(measure: string, peak: number): Figure {
  return {
    measure,
    measured: `${counted(peak)} MiB`,
    target: `under ${MOST_MEBIBYTES} MiB`,
    met: peak < MOST_MEBIBYTES,
  };
}

/** The median of each sixth of the run. The first is the warm-up, so the last is held against the second. */
export function trendFigure(readings: readonly number[], minutes: number): Figure {
  const length = readings.length / PARTS;
  const medians = Array.from({ length: PARTS }, (_, part) =>
    percentile(readings.slice(part * length, (part + 1) * length), 0.5),
  );
  const growth = medians[PARTS - 1] / medians[1] - 1;
  return {
    measure: `Hub memory, trend over ${counted(minutes)} min`,
    measured: `${growth < 0 ? "" : "+"}${(100 * growth).toFixed(1)} % (median MiB of each sixth: ${medians.map(counted).join(", ")})`,
    target: `flat: the last sixth at most ${100 * FLAT_GROWTH} % over the second`,
    met: growth <= FLAT_GROWTH,
  };
}

/** Reads the hub's resident memory each second. The function that it gives ends that, with the readings. */
export function followMemory(rig: Rig): () => number[] {
  const pid = pidOf(rig.hub());
  const readings: number[] = [];
  const timer = setInterval(() => readings.push(residentMebibytes([pid])), 1000);
  return () => {
    clearInterval(timer);
    return readings;
  };
}
