import type { Metric, Trace } from "@warpwatch/model";
import type { Tally } from "@warpwatch/store";

/** A tally in the metric's unit: whole bytes, or two decimals more than samples have. */
export function traceOf(metric: Metric, gpuId: string | null, tally: Tally, ofSamples: boolean): Trace {
  const { base, exponent } = metric.scale;
  const hundredthsPerUnit = base ** (2 - exponent);
  const inUnit = (stored: number): number =>
    base === 2 ? Math.round(stored * tally.unit) : Math.round(stored * 100) / hundredthsPerUnit;
  // The hours tier has seven digits. A sample was a whole number of stored units, and is made one again.
  const extreme = (stored: number): number => inUnit(ofSamples ? Math.round(stored) : stored) + 0;

  const trace: Trace = { metric: metric.name, gpuId, unixSeconds: [], min: [], mean: [], max: [] };
  for (const step of tally.filled()) {
    const { count, min, sum, max } = tally.at(step);
    const low = extreme(min);
    const high = extreme(max);
    trace.unixSeconds.push(tally.secondAt(step));
    trace.min.push(low);
    trace.mean.push(Math.min(high, Math.max(low, inUnit(sum / count))) + 0);
    trace.max.push(high);
  }
  return trace;
}
