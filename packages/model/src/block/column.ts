import type { Scale } from "../metrics";
import { type BitReader, type BitWriter, CodecError, riceLength, unzigzag, zigzag } from "./bits";

/** Keeps the difference of any two stored values within 32-bit arithmetic. */
export const MAX_STORED = 2 ** 29;
export const MAX_SCALE_EXPONENT = 40;
const MAX_SHIFT = 31;

export function writeScale(out: BitWriter, { base, exponent }: Scale): void {
  out.flag(base === 2);
  out.natural(zigzag(exponent));
}

export function readScale(input: BitReader): Scale {
  const base = input.flag() ? 2 : 10;
  const exponent = unzigzag(input.natural());
  if (Math.abs(exponent) > MAX_SCALE_EXPONENT) throw new CodecError(`the scale ${base}^${exponent} is out of range`);
  return { base, exponent };
}

/** Writes one or more integers as the first and Rice-coded differences. The reader must know how many. */
export function writeIntegers(out: BitWriter, values: readonly number[]): void {
  const wrong = values.find((value) => !Number.isInteger(value) || Math.abs(value) > MAX_STORED);
  if (wrong !== undefined) throw new CodecError(`${wrong} cannot be stored`);
  const deltas = values.slice(1).map((value, index) => zigzag(value - (values[index] ?? 0)));
  out.natural(zigzag(values[0] ?? 0));
  const constant = deltas.every((delta) => delta === 0);
  out.flag(constant);
  if (constant) return;
  const shift = cheapestShift(deltas);
  out.natural(shift);
  for (const delta of deltas) out.rice(delta, shift);
}

export function readIntegers(input: BitReader, count: number): number[] {
  let value = unzigzag(input.natural());
  const shift = input.flag() ? null : input.natural();
  if (shift !== null && shift > MAX_SHIFT) throw new CodecError("a Rice parameter is out of range");
  const values: number[] = [];
  for (let index = 0; index < count; index++) {
    if (index > 0 && shift !== null) value += unzigzag(input.rice(shift));
    if (Math.abs(value) > MAX_STORED) throw new CodecError("a value is out of range");
    values.push(value);
  }
  return values;
}

function cheapestShift(deltas: readonly number[]): number {
  const widest = 32 - Math.clz32(Math.max(...deltas));
  let best = { shift: 0, length: Number.POSITIVE_INFINITY };
  for (let shift = 0; shift < widest; shift++) {
    let length = 0;
    for (const delta of deltas) length += riceLength(delta, shift);
    if (length < best.length) best = { shift, length };
  }
  return best.shift;
}
