import { type Block, type Column, fromStored, metricByNumber, type Scale, sameScale } from "@warpwatch/model";
import { floorTo, MINUTES_PER_HOUR } from "./tiers";

/** Equal steps of time. `from` is in seconds since 1970. */
export interface Grid {
  from: number;
  stepSeconds: number;
  steps: number;
}

/** By metric number, all on one grid. */
export type Tallies = ReadonlyMap<number, Tally>;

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
    const bytes = grid.steps * Float64Array.BYTES_PER_ELEMENT;
    const buffer = new ArrayBuffer(4 * bytes);
    this.counts = new Float64Array(buffer, 0, grid.steps);
    this.minima = new Float64Array(buffer, bytes, grid.steps);
    this.sums = new Float64Array(buffer, 2 * bytes, grid.steps);
    this.maxima = new Float64Array(buffer, 3 * bytes, grid.steps);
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
    const ratio = sameScale(scale, this.scale) ? 1 : fromStored(1, scale) / this.unit;
    const samples = ratio === 1 ? values : values.map((value) => Math.round(value * ratio));
    const { from, stepSeconds } = this.grid;
    const start = minute * 60;
    let end = floorTo(start - from, stepSeconds) + from - start;
    for (let first = 0; first < samples.length; first = end) {
      end = Math.min(samples.length, end + stepSeconds);
      this.addSamples(start + first, samples, first, end);
    }
  }

  /** Adds the steps of a finer tally, or those of them that `takes` allows. */
  addSteps(other: Tally, takes?: (step: number) => boolean): void {
    const ratio = other.unit / this.unit;
    const own = (stored = 0): number => (ratio === 1 ? stored : Math.round(stored * ratio));
    const { counts, minima, sums, maxima } = other;
    for (let step = 0; step < counts.length; step++) {
      const count = counts[step];
      if (!count || (takes && !takes(step))) continue;
      this.add(other.secondAt(step), count, own(minima[step]), own(sums[step]), own(maxima[step]));
    }
  }

  /** They lie in one step, and are summed up before it is touched. */
  private addSamples(second: number, samples: Float64Array, first: number, end: number): void {
    const { isFlags } = this;
    let count = 0;
    let sum = 0;
    let min = isFlags ? -1 : Number.POSITIVE_INFINITY;
    let max = isFlags ? 0 : Number.NEGATIVE_INFINITY;
    for (let index = first; index < end; index++) {
      const value = samples[index] ?? Number.NaN;
      if (Number.isNaN(value)) continue;
      count++;
      sum += value;
      if (isFlags) {
        min &= value;
        max |= value;
      } else {
        if (value < min) min = value;
        if (value > max) max = value;
      }
    }
    if (count > 0) this.add(second, count, min, sum, max);
  }
}

/**
 * The minutes of the hour that starts at `minute`, from its blocks. Where `earlier`, the last such summary, saw more
 * seconds than the blocks hold, those seconds have expired, and it stands.
 */
export function summariseHour(minute: number, blocks: readonly Block[], earlier: readonly Tally[]): Tally[] {
  const tallies = new Map<number, Tally>();
  for (const metrics of [earlier, ...blocks.map(({ columns }) => columns)]) {
    for (const { number, scale } of metrics) {
      const tally = tallies.get(number);
      // An agent can change a metric's scale within the hour. Only the coarsest is sure to hold every value.
      if (tally && (sameScale(scale, tally.scale) || fromStored(1, scale) <= tally.unit)) continue;
      tallies.set(number, new Tally(number, scale, minutesOfHour(minute)));
    }
  }
  for (const block of blocks) {
    for (const column of block.columns) tallies.get(column.number)?.addColumn(block.minute, column);
  }
  for (const old of earlier) {
    const tally = tallies.get(old.number);
    if (!tally) continue;
    for (const step of old.filled()) if (tally.at(step).count < old.at(step).count) tally.counts[step] = 0;
    tally.addSteps(old, (step) => !tally.counts[step]);
  }
  return [...tallies.values()].filter((tally) => tally.counts.some(Boolean)).sort((a, b) => a.number - b.number);
}
