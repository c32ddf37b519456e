import { type Measurement, medianOf, quantileOf } from "@warpwatch/model";
import type { Work } from "./backend";
import { secondsNow, type Timing } from "./probe";

const REPEATS = { min: 3, max: 200 };
/** A batch this long makes the clock's grain and a launch's latency negligible. */
const BATCH_SECONDS = 0.005;
const MOST_IN_BATCH = 256;

/** The spread is the interquartile range against the median. */
export function summarize(seconds: number[]): Timing {
  const middle = medianOf(seconds);
  const range = quantileOf(seconds, 0.75) - quantileOf(seconds, 0.25);
  return { seconds: middle, spreadPercent: seconds.length > 1 && middle > 0 ? (100 * range) / middle : null };
}

/** A third of the time goes to warming up, since a GPU raises its clocks only under load. */
export function timeWork(work: Work, budgetSeconds: number, now: () => number = secondsNow): Timing {
  let batch = 1;
  const warm = now() + budgetSeconds / 3;
  do {
    const each = work.run(batch) / batch;
    batch = Math.max(1, Math.min(MOST_IN_BATCH, Math.floor(BATCH_SECONDS / each)));
  } while (now() < warm);

  const end = now() + (2 * budgetSeconds) / 3;
  const repeats: number[] = [];
  while (repeats.length < REPEATS.min || (repeats.length < REPEATS.max && now() < end)) {
    repeats.push(work.run(batch) / batch);
  }
  return summarize(repeats);
}

const AMOUNTS = { "GB/s": 1e9, "TFLOP/s": 1e12, "Mpixel/s": 1e6 };
const TIMES = { ms: 1e-3, µs: 1e-6 };

/** A figure that only informs. */
export function figure(name: string, value: number, unit: string): Measurement {
  return { name, value, unit, spreadPercent: null, limit: null, better: null };
}

/** `amount` is of one run and `limit` of a second, both in bytes, operations or pixels. */
export function rate(
  name: string,
  amount: number,
  { seconds, spreadPercent }: Timing,
  unit: keyof typeof AMOUNTS,
  limit: number | null = null,
): Measurement {
  const scale = AMOUNTS[unit];
  return {
    name,
    value: amount / seconds / scale,
    unit,
    spreadPercent,
    limit: limit ? limit / scale : null,
    better: "higher",
  };
}

export function duration(name: string, { seconds, spreadPercent }: Timing, unit: keyof typeof TIMES): Measurement {
  return { name, value: seconds / TIMES[unit], unit, spreadPercent, limit: null, better: "lower" };
}

/** For what depends on the host more than on the GPU. */
export const informative = (measurement: Measurement): Measurement => ({ ...measurement, better: null });
