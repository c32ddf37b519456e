import { metricByNumber, type Scale } from "../metrics";
import { fromStored, type Layout, type Row, toStored, validReading } from "../readings";
import { MAX_STORED } from "./column";

export const SECONDS_PER_BLOCK = 60;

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

export function emptyBlock(minute: number, layout: Layout): Block {
  return { minute, columns: layout.map(({ number, scale }) => emptyColumn(number, scale)) };
}

/** Puts a row, in the layout that the block was made with, at `second` since 1970. */
export function setRow(block: Block, second: number, row: Readonly<Row>): void {
  block.columns.forEach(({ values }, column) => {
    values[second - block.minute * SECONDS_PER_BLOCK] = row[column] ?? Number.NaN;
  });
}

/** The last second since 1970 at which the block knows anything, or null for an empty block. */
export function lastSecondOf(block: Block): number | null {
  const last = Math.max(
    -1,
    ...block.columns.map(({ values }) => values.findLastIndex((value) => !Number.isNaN(value))),
  );
  return last < 0 ? null : block.minute * SECONDS_PER_BLOCK + last;
}

/** Joins two blocks of one minute by second. What `first` knows is never overwritten, so resending is harmless. */
export function mergeBlocks(first: Block, second: Block): Block {
  const merged = new Map<number, Column>(
    first.columns.map((column) => [column.number, { ...column, values: column.values.slice() }]),
  );
  for (const column of second.columns) {
    const target = merged.get(column.number) ?? emptyColumn(column.number, column.scale);
    merged.set(column.number, target);
    column.values.forEach((value, index) => {
      if (!Number.isNaN(target.values[index])) return;
      const rescaled = toStored(fromStored(value, column.scale), target.scale);
      if (Math.abs(rescaled) <= MAX_STORED) target.values[index] = rescaled;
    });
  }
  return { minute: first.minute, columns: [...merged.values()] };
}

/** Says why a block cannot be real, or null. Metrics that only a newer release knows are let through. */
export function implausibilityOf(block: Block): string | null {
  for (const { number, scale, values } of block.columns) {
    const metric = metricByNumber(number);
    if (!metric) continue;
    const wrong = values.find(
      (value) => !Number.isNaN(value) && validReading(metric, fromStored(value, scale)) === null,
    );
    if (wrong !== undefined) {
      return `${metric.name} is ${fromStored(wrong, scale)}, outside ${metric.range[0]} to ${metric.range[1]}`;
    }
  }
  return null;
}
