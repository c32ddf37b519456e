import { metricByNumber, type Scale } from "../metrics";
import { fromStored, type Layout, type Row, toStored } from "../readings";
import { MAX_STORED } from "./integers";
import { sameScale } from "./scale";

export const SECONDS_PER_BLOCK = 60;
const COLUMN_BYTES = SECONDS_PER_BLOCK * Float64Array.BYTES_PER_ELEMENT;
const NO_BUFFER = new ArrayBuffer(0);

export interface Column {
  /** The metric's permanent number. */
  readonly number: number;
  readonly scale: Scale;
  /** A stored integer for each second of the minute; NaN is unknown. */
  readonly values: Float64Array;
}

/** One series' samples in one minute. */
export interface Block {
  /** Minutes since 1970 UTC. */
  readonly minute: number;
  readonly columns: readonly Column[];
}

export const minuteOf = (second: number): number => Math.floor(second / SECONDS_PER_BLOCK);

export function emptyColumn(number: number, scale: Scale): Column {
  return { number, scale, values: new Float64Array(SECONDS_PER_BLOCK).fill(Number.NaN) };
}

/** Memory for columns' values. They share buffers, which cost more to make and to collect than to fill. */
export class ColumnRoom {
  private readonly columns: Float64Array[] = [];
  private buffer = NO_BUFFER;
  private taken = 0;

  constructor(private readonly columnsPerBuffer = 20) {}

  /** A minute of unknown values. */
  take(): Float64Array {
    return (this.columns[this.taken++] ?? this.grow()).fill(Number.NaN);
  }

  /** Hands the same memory out again, so the blocks that are in it must be done with. */
  clear(): void {
    this.taken = 0;
  }

  private grow(): Float64Array {
    const place = this.columns.length % this.columnsPerBuffer;
    if (place === 0) this.buffer = new ArrayBuffer(this.columnsPerBuffer * COLUMN_BYTES);
    const values = new Float64Array(this.buffer, place * COLUMN_BYTES, SECONDS_PER_BLOCK);
    this.columns.push(values);
    return values;
  }
}

export function emptyBlock(minute: number, layout: Readonly<Layout>): Block {
  const room = new ColumnRoom(layout.length);
  return { minute, columns: layout.map(({ number, scale }) => ({ number, scale, values: room.take() })) };
}

/** Puts a row, in the layout that the block was made with, at `second` since 1970. */
export function setRow(block: Block, second: number, row: Readonly<Row>): void {
  const index = second - block.minute * SECONDS_PER_BLOCK;
  let column = 0;
  for (const { values } of block.columns) values[index] = row[column++] ?? Number.NaN;
}

/** The last second since 1970 at which the block knows anything, or null for an empty block. */
export function lastSecondOf(block: Block): number | null {
  let last = -1;
  for (const { values } of block.columns) {
    for (let second = SECONDS_PER_BLOCK - 1; second > last; second--) if (!Number.isNaN(values[second])) last = second;
  }
  return last < 0 ? null : block.minute * SECONDS_PER_BLOCK + last;
}

/** Joins two blocks of one minute by second. What `first` knows is never overwritten, so resending is harmless. */
export function mergeBlocks(first: Block, second: Block): Block {
  const isNew = ({ number }: Column): boolean => !first.columns.some((column) => column.number === number);
  const merged = emptyBlock(first.minute, [...first.columns, ...second.columns.filter(isNew)]);
  merged.columns.forEach((target, index) => {
    target.values.set(first.columns[index]?.values ?? []);
    const source = second.columns.find(({ number }) => number === target.number);
    if (source) fillGaps(target, source);
  });
  return merged;
}

function fillGaps({ scale, values }: Column, source: Column): void {
  const isSameScale = sameScale(scale, source.scale);
  for (let second = 0; second < SECONDS_PER_BLOCK; second++) {
    if (!Number.isNaN(values[second])) continue;
    const value = source.values[second] ?? Number.NaN;
    const rescaled = isSameScale ? value : toStored(fromStored(value, source.scale), scale);
    if (Math.abs(rescaled) <= MAX_STORED) values[second] = rescaled;
  }
}

/** Says why a block cannot be real, or null. Metrics that only a newer release knows are let through. */
export function implausibilityOf(block: Block): string | null {
  for (const { number, scale, values } of block.columns) {
    const metric = metricByNumber(number);
    if (!metric) continue;
    let least = Number.POSITIVE_INFINITY;
    let most = Number.NEGATIVE_INFINITY;
    for (let second = 0; second < SECONDS_PER_BLOCK; second++) {
      const value = values[second] ?? Number.NaN;
      if (value < least) least = value;
      if (value > most) most = value;
    }
    const [low, high] = metric.range;
    const extreme = fromStored(least, scale) < low ? least : fromStored(most, scale) > high ? most : null;
    if (extreme !== null) return `${metric.name} is ${fromStored(extreme, scale)}, outside ${low} to ${high}`;
  }
  return null;
}
