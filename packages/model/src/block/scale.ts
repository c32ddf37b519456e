import type { Scale } from "../metrics";
import { type BitReader, type BitWriter, CodecError } from "./bits";

export const MAX_SCALE_EXPONENT = 40;

/** Part of the stored formats, whatever the catalogue comes to use. */
const usualScales: readonly Scale[] = [
  { base: 10, exponent: 0 },
  { base: 10, exponent: -1 },
  { base: 2, exponent: 20 },
];

export const sameScale = (a: Scale, b: Scale): boolean => a.base === b.base && a.exponent === b.exponent;

export function writeScale(out: BitWriter, scale: Scale): void {
  const usual = usualScales.findIndex((other) => sameScale(scale, other));
  out.natural(usual < 0 ? usualScales.length : usual);
  if (usual >= 0) return;
  out.flag(scale.base === 2);
  out.signed(scale.exponent);
}

export function readScale(input: BitReader): Scale {
  const place = input.natural();
  if (place > usualScales.length) throw new CodecError(`scale number ${place} is unknown`);
  const usual = usualScales[place];
  if (usual) return usual;
  const base = input.flag() ? 2 : 10;
  const exponent = input.signed();
  if (Math.abs(exponent) > MAX_SCALE_EXPONENT) throw new CodecError(`the scale ${base}^${exponent} is out of range`);
  return { base, exponent };
}
