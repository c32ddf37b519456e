/** The value that `share` of the values lie below, interpolated between its two neighbours. NaN for no values. */
export function quantileOf(values: readonly number[], share: number): number {
  const place = (values.length - 1) * share;
  const [below = Number.NaN, above = below] = Float64Array.from(values).sort().subarray(Math.floor(place));
  return below + (above - below) * (place % 1);
}

export const medianOf = (values: readonly number[]): number => quantileOf(values, 0.5);
