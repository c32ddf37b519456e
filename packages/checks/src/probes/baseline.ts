import { type Baseline, type Comparison, type Measurement, medianOf } from "@warpwatch/model";

/** Makes the median absolute deviation estimate the standard deviation of normal noise. */
const MAD_TO_DEVIATION = 1.4826;
/** With two figures, nothing says which is the odd one. */
const FEWEST_TO_JUDGE = 3;
const SPREADS_OF_NOISE = 4;

export function baselineOf(values: readonly number[]): Baseline | null {
  const median = medianOf(values);
  if (!(median > 0)) return null;
  const deviation = MAD_TO_DEVIATION * medianOf(values.map((value) => Math.abs(value - median)));
  return { count: values.length, median, spreadPercent: (100 * deviation) / median };
}

export const isConclusive = (baseline: Baseline | null): boolean => (baseline?.count ?? 0) >= FEWEST_TO_JUDGE;

/** Few figures can agree by chance, so the least shortfall that counts is 10 % among 3, 8 % among 8 and 4 % among 200. */
const tolerancePercent = ({ count, spreadPercent }: Baseline): number =>
  Math.max(3.5 + 12 / Math.sqrt(count), SPREADS_OF_NOISE * spreadPercent);

/** Negative is worse, also for a time. */
export const speedChangePercent = (from: number, to: number, better: Measurement["better"]): number =>
  100 * ((better === "lower" ? from / (to || from) : to / from) - 1);

export function compare({ value, better }: Pick<Measurement, "value" | "better">, baseline: Baseline): Comparison {
  const differencePercent = speedChangePercent(baseline.median, value, better);
  const slow = isConclusive(baseline) && -differencePercent > tolerancePercent(baseline);
  return { ...baseline, differencePercent, slow };
}
