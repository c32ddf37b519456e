import { limits } from "../limits";
import { BitReader, BitWriter, CodecError } from "./bits";
import { type Block, type Column, ColumnRoom } from "./block";
import { IntegerReader, IntegerWriter, type Places } from "./integers";
import { allPlaces, readPlaces, writePlaces } from "./places";
import { readScale, writeScale } from "./scale";

const BLOCK_CODEC_VERSION = 1;

/** The layout is in docs/formats.md. Columns that know nothing are left out. */
export function encodeBlock(block: Block): Uint8Array {
  const columns = block.columns
    .map(({ number, scale, values }) => ({ number, scale, values, seconds: knownSecondsOf(values) }))
    .filter(({ seconds }) => seconds.length > 0)
    .sort((a, b) => a.number - b.number);
  const out = new BitWriter();
  const integers = new IntegerWriter(out);
  out.bits(BLOCK_CODEC_VERSION, 8);
  out.bits(block.minute, 32);
  out.natural(columns.length);
  let previous: (typeof columns)[number] | undefined;
  for (const column of columns) {
    const skipped = column.number - (previous?.number ?? 0) - 1;
    if (skipped < 0) throw new CodecError(`metric ${column.number} is repeated or not positive`);
    out.natural(skipped);
    writeScale(out, column.scale);
    writePlaces(out, column.seconds, previous?.seconds ?? allPlaces);
    integers.write(column.values, column.seconds);
    previous = column;
  }
  return out.finish();
}

/** Throws a CodecError for anything but a whole block. Those who read many and keep none lend a `room`. */
export function decodeBlock(bytes: Uint8Array, room?: ColumnRoom): Block {
  const input = new BitReader(bytes);
  const version = input.bits(8);
  if (version !== BLOCK_CODEC_VERSION) throw new CodecError(`block codec ${version} is unknown to this release`);
  const minute = input.bits(32);
  const count = input.natural();
  if (count > limits.metricsPerSeries) throw new CodecError(`a block holds at most ${limits.metricsPerSeries} metrics`);
  const integers = new IntegerReader(input);
  const memory = room ?? new ColumnRoom(count);
  const columns: Column[] = [];
  let number = 0;
  let seconds = allPlaces;
  while (columns.length < count) {
    number += input.natural() + 1;
    if (number > limits.metricNumber) throw new CodecError(`metric numbers end at ${limits.metricNumber}`);
    const column = { number, scale: readScale(input), values: memory.take() };
    seconds = readPlaces(input, seconds);
    integers.read(column.values, seconds);
    columns.push(column);
  }
  input.finish();
  return { minute, columns };
}

function knownSecondsOf(values: Float64Array): Places {
  let known = 0;
  for (let second = 0; second < allPlaces.length; second++) if (!Number.isNaN(values[second])) known++;
  if (known === allPlaces.length) return allPlaces;
  return known === 0 ? [] : allPlaces.filter((second) => !Number.isNaN(values[second]));
}
