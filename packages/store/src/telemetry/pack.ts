import {
  BitReader,
  BitWriter,
  CodecError,
  readIntegers,
  readScale,
  SECONDS_PER_BLOCK,
  writeIntegers,
  writeScale,
} from "@warpwatch/model";
import { minutesOfHour, Tally } from "./tally";
import { MINUTES_PER_HOUR } from "./tiers";

const PACK_VERSION = 1;

const HEADER_BYTES = 3;
const SECTION_HEADER_BYTES = 4;
const everyMinute = Array.from({ length: MINUTES_PER_HOUR }, (_, minute) => minute);

/** One series' minutes in one hour. The layout is in docs/formats.md. */
export function encodePack(tallies: readonly Tally[]): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, PACK_VERSION);
  header.writeUInt16BE(tallies.length, 1);
  const sections = tallies.flatMap((tally) => {
    const body = encodeTally(tally);
    const sectionHeader = Buffer.alloc(SECTION_HEADER_BYTES);
    sectionHeader.writeUInt16BE(tally.number);
    sectionHeader.writeUInt16BE(body.length, 2);
    return [sectionHeader, body];
  });
  return Buffer.concat([header, ...sections]);
}

/** Reads the hour that starts at `minute`, skipping the metrics that are not `wanted`. Throws a CodecError. */
export function decodePack(bytes: Buffer, minute: number, wanted?: (number: number) => boolean): Tally[] {
  let position = 0;
  const take = (length: number): Buffer => {
    position += length;
    if (position > bytes.length) throw new CodecError("the data is cut short");
    return bytes.subarray(position - length, position);
  };
  const header = take(HEADER_BYTES);
  if (header[0] !== PACK_VERSION) throw new CodecError(`pack version ${header[0]} is unknown to this release`);
  const tallies: Tally[] = [];
  for (let left = header.readUInt16BE(1); left > 0; left--) {
    const sectionHeader = take(SECTION_HEADER_BYTES);
    const number = sectionHeader.readUInt16BE();
    const body = take(sectionHeader.readUInt16BE(2));
    if (wanted?.(number) ?? true) tallies.push(decodeTally(body, number, minute));
  }
  if (position < bytes.length) throw new CodecError("bytes follow the end of the data");
  return tallies;
}

/** A sum is kept as its whole mean, which changes slowly, and a remainder: exact, so means can be weighted again. */
const remainderBits = (count: number, min: number, max: number): number =>
  min === max ? 0 : 32 - Math.clz32(count - 1);

function encodeTally(tally: Tally): Uint8Array {
  const minutes = tally.filled().map((step) => {
    const minute = tally.at(step);
    return { ...minute, mean: Math.floor(minute.sum / minute.count) };
  });
  const out = new BitWriter();
  writeScale(out, tally.scale);
  out.flag(minutes.length === MINUTES_PER_HOUR);
  if (minutes.length < MINUTES_PER_HOUR) for (const count of tally.counts) out.flag(count > 0);
  for (const field of ["count", "min", "mean", "max"] as const) {
    const values = minutes.map((minute) => minute[field]);
    writeIntegers(out, values);
  }
  for (const { count, min, sum, mean, max } of minutes) out.bits(sum - mean * count, remainderBits(count, min, max));
  return out.finish();
}

function decodeTally(body: Uint8Array, number: number, minute: number): Tally {
  const input = new BitReader(body);
  const tally = new Tally(number, readScale(input), minutesOfHour(minute));
  const steps = input.flag() ? everyMinute : everyMinute.filter(() => input.flag());
  const column = (): number[] => readIntegers(input, steps.length);
  const [counts, minima, means, maxima] = [column(), column(), column(), column()];
  steps.forEach((step, index) => {
    const count = counts[index] ?? 0;
    const min = minima[index] ?? 0;
    const max = maxima[index] ?? 0;
    if (count < 1 || count > SECONDS_PER_BLOCK) throw new CodecError(`a minute cannot have ${count} samples`);
    const sum = (means[index] ?? 0) * count + input.bits(remainderBits(count, min, max));
    tally.add(tally.secondAt(step), count, min, sum, max);
  });
  input.finish();
  return tally;
}
