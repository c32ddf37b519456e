import { type Block, type Column, fromStored, metricByNumber, type Scale } from "@warpwatch/model";
import { MINUTES_PER_HOUR } from "./tiers";

/** Equal steps of time. `from` is in seconds since 1970. */
export interface Grid {
  from: number;
  stepSeconds: number;
  steps: number;
}

export const minutesOfHour = (minute: number): Grid => ({
  from: minute * 60,
  stepSeconds: 60,
  steps: MINUTES_PER_HOUR,
});

/** One metric's count, minimum, sum and maximum in each step of a grid, in units of its scale. */
export class Tally {
  readonly counts: Float64Array;
  readonly minima: Float64Array;
  readonly sums: Float64Array;
  readonly maxima: Float64Array;
  /** What one stored unit is in the metric's unit. */
  readonly unit: number;
  private readonly isFlags: boolean;

  constructor(
    readonly number: number,
    readonly scale: Scale,
    readonly grid: Grid,
  ) {
    const all = new Float64Array(4 * grid.steps);
    const quarter = (index: number): Float64Array => all.subarray(index * grid.steps, (index + 1) * grid.steps);
    [this.counts, this.minima, this.sums, this.maxima] = [quarter(0), quarter(1), quarter(2), quarter(3)];
    this.unit = fromStored(1, scale);
    this.isFlags = metricByNumber(number)?.unit === "flags" && scale.exponent === 0;
  }

  secondAt(step: number): number {
    return this.grid.from + step * this.grid.stepSeconds;
  }

  /** The steps that have samples. */
  filled(): number[] {
    const steps: number[] = [];
    for (let step = 0; step < this.grid.steps; step++) if (this.counts[step]) steps.push(step);
    return steps;
  }

  at(step: number): { count: number; min: number; sum: number; max: number } {
    const { counts, minima, sums, maxima } = this;
    return { count: counts[step] ?? 0, min: minima[step] ?? 0, sum: sums[step] ?? 0, max: maxima[step] ?? 0 };
  }

  /** Counts samples taken at `second`. Those outside the grid are ignored. */
  add(second: number, count: number, min: number, sum: number, max: number): void {
    const { counts, minima, sums, maxima, grid } = this;
    const step = Math.floor((second - grid.from) / grid.stepSeconds);
    if (step < 0 || step >= grid.steps) return;
    const before = counts[step] ?? 0;
    const low = before ? (minima[step] ?? 0) : min;
    const high = before ? (maxima[step] ?? 0) : max;
    counts[step] = before + count;
    if (this.isFlags) {
      minima[step] = low & min;
      maxima[step] = high | max;
      sums[step] = (high | max) * (before + count);
    } else {
      minima[step] = Math.min(min, low);
      maxima[step] = Math.max(max, high);
      sums[step] = (before ? (sums[step] ?? 0) : 0) + sum;
    }
  }

  /** The same, from values in the metric's unit. */
  addReadings(second: number, count: number, min: number, mean: number, max: number): void {
    this.add(second, count, min / this.unit, (mean / this.unit) * count, max / this.unit);
  }

  addColumn(minute: number, { scale, values }: Column): void {
    const ratio = fromStored(1, scale) / this.unit;
    for (let second = 0; second < values.length; second++) {
      const value = Math.round((values[second] ?? Number.NaN) * ratio);
      if (!Number.isNaN(value)) this.add(minute * 60 + second, 1, value, value, value);
    }
  }

  addStep(other: Tally, step: number): void {
    const ratio = other.unit / this.unit;
    const { count, min, sum, max } = other.at(step);
    this.add(other.secondAt(step), count, Math.round(min * ratio), Math.round(sum * ratio), Math.round(max * ratio));
  }
}

/**
 * The minutes of the hour that starts at `minute`, from its blocks. Where `earlier`, the last such summary, saw more
 * seconds than the blocks hold, those seconds have expired, and it stands.
 */
export function summariseHour(minute: number, blocks: readonly Block[], earlier: readonly Tally[]): Tally[] {
  const tallies = new Map<number, Tally>();
  for (const { number, scale } of [...earlier, ...blocks.flatMap(({ columns }) => columns)]) {
    // An agent can change a metric's scale within the hour. Only the coarsest is sure to hold every value.
    if (fromStored(1, scale) > (tallies.get(number)?.unit ?? 0)) {
      tallies.set(number, new Tally(number, scale, minutesOfHour(minute)));
    }
  }
  for (const block of blocks) {
    for (const column of block.columns) tallies.get(column.number)?.addColumn(block.minute, column);
  }
  for (const old of earlier) {
    const tally = tallies.get(old.number);
    for (const step of old.filled()) {
      if (!tally || tally.at(step).count >= old.at(step).count) continue;
      tally.counts[step] = 0;
      tally.addStep(old, step);
    }
  }
  return [...tallies.values()].filter((tally) => tally.counts.some(Boolean)).sort((a, b) => a.number - b.number);
}
