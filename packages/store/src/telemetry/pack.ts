import {
  allPlaces,
  BitReader,
  BitWriter,
  CodecError,
  IntegerReader,
  IntegerWriter,
  readPlaces,
  readScale,
  SECONDS_PER_BLOCK,
  writePlaces,
  writeScale,
} from "@warpwatch/model";
import { minutesOfHour, Tally } from "./tally";

const PACK_VERSION = 1;

const HEADER_BYTES = 3;
const SECTION_HEADER_BYTES = 4;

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
  for (let left = header.readUInt16BE(1), previous = 0; left > 0; left--) {
    const sectionHeader = take(SECTION_HEADER_BYTES);
    const number = sectionHeader.readUInt16BE();
    if (number <= previous) throw new CodecError(`metric ${number} is repeated or out of order`);
    previous = number;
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
  const { counts, minima, sums, maxima } = tally;
  const minutes = tally.filled();
  const out = new BitWriter();
  const integers = new IntegerWriter(out);
  writeScale(out, tally.scale);
  writePlaces(out, minutes, allPlaces);
  const means = sums.map((sum, step) => Math.floor(sum / (counts[step] || 1)));
  for (const column of [counts, means, minima, maxima]) integers.write(column, minutes);
  for (const step of minutes) {
    const { count, min, sum, max } = tally.at(step);
    out.bits(sum - (means[step] ?? 0) * count, remainderBits(count, min, max));
  }
  return out.finish();
}

function decodeTally(body: Uint8Array, number: number, minute: number): Tally {
  const input = new BitReader(body);
  const integers = new IntegerReader(input);
  const tally = new Tally(number, readScale(input), minutesOfHour(minute));
  const { counts, minima, sums, maxima } = tally;
  const minutes = readPlaces(input, allPlaces);
  for (const column of [counts, sums, minima, maxima]) integers.read(column, minutes);
  for (const step of minutes) {
    const { count, min, sum: mean, max } = tally.at(step);
    if (count < 1 || count > SECONDS_PER_BLOCK) throw new CodecError(`a minute cannot have ${count} samples`);
    const remainder = input.bits(remainderBits(count, min, max));
    if (remainder >= count) throw new CodecError("a remainder is too large");
    sums[step] = mean * count + remainder;
  }
  input.finish();
  return tally;
}
