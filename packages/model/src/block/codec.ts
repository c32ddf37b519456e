import { limits } from "../limits";
import { BitReader, BitWriter, CodecError } from "./bits";
import { type Block, type Column, emptyColumn, SECONDS_PER_BLOCK } from "./block";
import { readIntegers, readScale, writeIntegers, writeScale } from "./column";

const BLOCK_CODEC_VERSION = 1;

const everySecond = Array.from({ length: SECONDS_PER_BLOCK }, (_, second) => second);

/** The layout is in docs/formats.md. Columns that know nothing are left out. */
export function encodeBlock(block: Block): Uint8Array {
  const columns = block.columns
    .map((column) => ({ ...column, known: everySecond.filter((second) => !Number.isNaN(column.values[second])) }))
    .filter(({ known }) => known.length > 0)
    .sort((a, b) => a.number - b.number);
  const out = new BitWriter();
  out.bits(BLOCK_CODEC_VERSION, 8);
  out.bits(block.minute, 32);
  out.natural(columns.length);
  let previous = { number: 0, known: everySecond };
  for (const column of columns) {
    if (column.number <= previous.number) throw new CodecError(`metric ${column.number} is repeated or not positive`);
    out.natural(column.number - previous.number - 1);
    writeScale(out, column.scale);
    // Metrics are usually missing in the same seconds, so one mask serves many columns.
    const sameSeconds = sameNumbers(column.known, previous.known);
    out.flag(sameSeconds);
    if (!sameSeconds) for (const value of column.values) out.flag(!Number.isNaN(value));
    writeIntegers(
      out,
      column.known.map((second) => column.values[second] ?? 0),
    );
    previous = column;
  }
  return out.finish();
}

/** Throws a CodecError for anything but a whole block. */
export function decodeBlock(bytes: Uint8Array): Block {
  const input = new BitReader(bytes);
  const version = input.bits(8);
  if (version !== BLOCK_CODEC_VERSION) throw new CodecError(`block codec ${version} is unknown to this release`);
  const minute = input.bits(32);
  const count = input.natural();
  if (count > limits.metricsPerSeries) throw new CodecError(`a block holds at most ${limits.metricsPerSeries} metrics`);
  const columns: Column[] = [];
  let number = 0;
  let known = everySecond;
  while (columns.length < count) {
    number += input.natural() + 1;
    if (number > limits.metricNumber) throw new CodecError(`metric numbers end at ${limits.metricNumber}`);
    const column = emptyColumn(number, readScale(input));
    if (!input.flag()) known = everySecond.filter(() => input.flag());
    if (known.length === 0) throw new CodecError(`metric ${number} has no values`);
    const values = readIntegers(input, known.length);
    known.forEach((second, index) => {
      column.values[second] = values[index] ?? Number.NaN;
    });
    columns.push(column);
  }
  input.finish();
  return { minute, columns };
}

function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}
