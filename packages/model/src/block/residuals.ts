import { type BitReader, type BitWriter, CodecError, unzigzag, widthOf, zigzag } from "./bits";

const MAX_SHIFT = 30;

/** Naturals, the Exp-Golomb order that suits them, and about how many bits they then take. */
interface Run {
  naturals: number[];
  shift: number;
  bits: number;
}

/** Either every residual, or the gaps between those that are not zero and then those. */
export interface Coding {
  runs: Run[];
  bits: number;
}

const countsByWidth = new Int32Array(33);

/** Judges by the numbers' widths alone, which is nearly exact and needs one pass. */
function runOf(naturals: number[]): Run {
  let widest = 0;
  let widths = 0;
  for (const natural of naturals) {
    const width = widthOf(natural);
    countsByWidth[width] = (countsByWidth[width] ?? 0) + 1;
    widths += width;
    if (width > widest) widest = width;
  }
  const best = { naturals, shift: 0, bits: naturals.length === 0 ? 0 : Number.POSITIVE_INFINITY };
  let wider = naturals.length;
  for (let shift = 0; shift <= widest; shift++) {
    const count = countsByWidth[shift] ?? 0;
    countsByWidth[shift] = 0;
    wider -= count;
    widths -= count * shift;
    // A number that fits the shift takes one bit more. A wider one takes two for each further bit, less one unless
    // those bits are all ones.
    const allOnes = (countsByWidth[shift + 1] ?? 0) + (countsByWidth[shift + 2] ?? 0) / 2;
    const bits = (naturals.length - wider) * (shift + 1) + 2 * widths - wider * (shift + 1) + 2 * allOnes;
    if (bits < best.bits && shift <= MAX_SHIFT) {
      best.bits = bits;
      best.shift = shift;
    }
  }
  return best;
}

/** What a count and a second shift add to the sparse coding, roughly. */
const SPARSE_HEADER_BITS = 10;

export function cheapestCoding(residuals: readonly number[]): Coding {
  const naturals = new Array<number>(residuals.length);
  let zeros = 0;
  for (let index = 0; index < residuals.length; index++) {
    naturals[index] = zigzag(residuals[index] ?? 0);
    if (naturals[index] === 0) zeros++;
  }
  const all = runOf(naturals);
  const dense = { runs: [all], bits: all.bits };
  if (zeros * 2 < residuals.length) return dense;
  const gaps: number[] = [];
  const others: number[] = [];
  let gap = 0;
  for (const natural of naturals) {
    if (natural > 0) {
      gaps.push(gap);
      others.push(natural - 1);
    }
    gap = natural > 0 ? 0 : gap + 1;
  }
  const [first, second] = [runOf(gaps), runOf(others)];
  const bits = first.bits + second.bits + SPARSE_HEADER_BITS;
  return bits < dense.bits ? { runs: [first, second], bits } : dense;
}

export function writeResiduals(out: BitWriter, { runs }: Coding): void {
  const isSparse = runs.length > 1;
  out.flag(isSparse);
  if (isSparse) out.natural(runs[0]?.naturals.length ?? 0);
  for (const { naturals, shift } of runs) {
    out.natural(shift);
    for (const natural of naturals) out.natural(natural, shift);
  }
}

export function readResiduals(input: BitReader, count: number): number[] {
  const residuals = new Array<number>(count);
  if (!input.flag()) {
    const shift = readShift(input);
    for (let index = 0; index < count; index++) residuals[index] = unzigzag(input.natural(shift));
    return residuals;
  }
  const places: number[] = [];
  const others = input.natural();
  const gapShift = readShift(input);
  for (let place = -1; places.length < others; places.push(place)) {
    place += input.natural(gapShift) + 1;
    if (place >= count) throw new CodecError("a change lies beyond the last value");
  }
  const shift = readShift(input);
  for (let index = 0; index < count; index++) residuals[index] = 0;
  for (const place of places) residuals[place] = unzigzag(input.natural(shift) + 1);
  return residuals;
}

function readShift(input: BitReader): number {
  const shift = input.natural();
  if (shift > MAX_SHIFT) throw new CodecError("the order of a code is out of range");
  return shift;
}
