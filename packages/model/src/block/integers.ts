import { type BitReader, type BitWriter, CodecError } from "./bits";
import { cheapestCoding, readResiduals, writeResiduals } from "./residuals";

/** Keeps the difference of any two stored values within 32-bit arithmetic. */
export const MAX_STORED = 2 ** 29;

/** A gain is a whole number of these. */
const GAIN_UNIT = 1 / 256;
/** With these bounds a prediction is exact, and what it leaves fits 31 bits. */
const MAX_GAIN = 2 ** 22;
const MAX_PREDICTED_ENERGY = 2 ** 56;
/** A guide must explain this share of the changes' energy to be worth a trial. */
const LEAST_EXPLAINED = 0.4;
/** The writer looks no further back, so that its time grows only in step with the columns. */
const GUIDES_TRIED = 16;
/** What naming a guide and its gain takes, roughly. */
const GUIDE_BITS = 18;

/** The indexes at which a column has values, rising; at least one. */
export type Places = readonly number[];

/** A column's differences from one value to the next, divided by their common divisor. */
interface Changes {
  steps: number[];
  /** The sum of their squares. */
  energy: number;
}

/** An earlier column whose changes predict another's, counted back from 1. */
interface Guide {
  back: number;
  gain: number;
  steps: number[];
}

const predicted = (step: number, gain: number): number => Math.floor(step * gain * GAIN_UNIT + 0.5);

/**
 * Writes columns of integers as their changes. A GPU's metrics rise and fall together, so a column may name an
 * earlier one as its guide, and keep only what that fails to predict. The layout is in docs/formats.md.
 */
export class IntegerWriter {
  private readonly earlier: Changes[] = [];

  constructor(private readonly out: BitWriter) {}

  write(values: Float64Array, places: Places): void {
    const { out } = this;
    const first = storable(values[places[0] ?? 0]);
    const steps = new Array<number>(places.length - 1);
    let divisor = 0;
    for (let index = 0, previous = first; index < steps.length; index++) {
      const value = storable(values[places[index + 1] ?? 0]);
      steps[index] = value - previous;
      if (divisor !== 1 && value !== previous) divisor = commonDivisor(Math.abs(value - previous), divisor);
      previous = value;
    }
    out.signed(first);
    out.natural(divisor);
    if (divisor === 0) return;
    for (let index = 0; divisor > 1 && index < steps.length; index++)
      steps[index] = ((steps[index] ?? 0) / divisor) | 0;
    this.writeSteps(steps);
  }

  private writeSteps(steps: number[]): void {
    const changes = { steps, energy: dotProduct(steps, steps) };
    const plain = cheapestCoding(steps);
    const guide = plain.bits > 2 * GUIDE_BITS ? this.bestGuide(changes) : null;
    const guided = guide && cheapestCoding(unexplained(steps, guide));
    const isGuided = guide && guided && guided.bits + GUIDE_BITS < plain.bits;
    this.out.natural(isGuided ? guide.back : 0);
    if (isGuided) this.out.signed(guide.gain);
    writeResiduals(this.out, isGuided ? guided : plain);
    this.earlier.push(changes);
  }

  /** By least squares. */
  private bestGuide({ steps, energy }: Changes): Guide | null {
    if (energy > MAX_PREDICTED_ENERGY) return null;
    let best: Guide | null = null;
    let mostExplained = energy * LEAST_EXPLAINED;
    for (let back = 1; back <= GUIDES_TRIED; back++) {
      const other = this.earlier.at(-back);
      if (other?.steps.length !== steps.length) continue;
      const product = dotProduct(steps, other.steps);
      const explained = (product * product) / other.energy;
      const gain = Math.round(product / other.energy / GAIN_UNIT);
      if (explained <= mostExplained || Math.abs(gain) > MAX_GAIN) continue;
      mostExplained = explained;
      best = { back, gain, steps: other.steps };
    }
    return best;
  }
}

export class IntegerReader {
  private readonly earlier: number[][] = [];

  constructor(private readonly input: BitReader) {}

  /** Fills `values` at `places`. */
  read(values: Float64Array, places: Places): void {
    let value = inRange(this.input.signed());
    const divisor = this.input.natural();
    if (divisor === 0) {
      for (let index = 0; index < places.length; index++) values[places[index] ?? 0] = value;
      return;
    }
    const steps = this.readSteps(places.length - 1);
    values[places[0] ?? 0] = value;
    for (let index = 0; index < steps.length; index++) {
      value = inRange(value + (steps[index] ?? 0) * divisor);
      values[places[index + 1] ?? 0] = value;
    }
  }

  private readSteps(count: number): number[] {
    const { input, earlier } = this;
    const back = input.natural();
    const guide = back === 0 ? null : earlier.at(-back);
    if (guide !== null && guide?.length !== count) throw new CodecError("a column follows one that does not fit it");
    const gain = guide ? input.signed() : 0;
    const steps = readResiduals(input, count);
    if (guide) {
      for (let index = 0; index < count; index++) {
        steps[index] = ((steps[index] ?? 0) + predicted(guide[index] ?? 0, gain)) | 0;
      }
    }
    earlier.push(steps);
    return steps;
  }
}

function storable(value = Number.NaN): number {
  const whole = value | 0;
  if (whole !== value || Math.abs(whole) > MAX_STORED) throw new CodecError(`${value} cannot be stored`);
  return whole;
}

function inRange(value: number): number {
  if (Math.abs(value) > MAX_STORED) throw new CodecError("a value is out of range");
  return value;
}

function unexplained(steps: readonly number[], guide: Guide): number[] {
  const residuals = new Array<number>(steps.length);
  for (let index = 0; index < steps.length; index++) {
    residuals[index] = ((steps[index] ?? 0) - predicted(guide.steps[index] ?? 0, guide.gain)) | 0;
  }
  return residuals;
}

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

function dotProduct(a: readonly number[], b: readonly number[]): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum;
}
