import { isDeepStrictEqual } from "node:util";
import {
  fromStored,
  gpuMetrics,
  type Hello,
  hostMetrics,
  type Layout,
  layoutOf,
  limits,
  type Metric,
  type Row,
  toStored,
  validReading,
} from "@warpwatch/model";

/** A frame, with its rows in this release's own layout. */
export interface ReadFrame {
  second: number;
  revision: number;
  host: Row;
  gpus: (Row | null)[];
}

/** It may reuse the row that it is given. */
type RowReader = (row: Row) => Row;

/** For an agent with another catalogue. */
function translator(ours: readonly Metric[], theirs: Layout): RowReader {
  const sources = ours.map((metric) => {
    const column = theirs.findIndex(({ number }) => number === metric.number);
    return { metric, column, scale: theirs[column]?.scale };
  });
  return (row) =>
    sources.map(({ metric, column, scale }) => {
      const stored = scale && row[column];
      if (!scale || typeof stored !== "number") return null;
      const value = validReading(metric, fromStored(stored, scale));
      return value === null ? null : toStored(value, metric.scale);
    });
}

function rowReaders(ours: readonly Metric[]): (theirs: Layout) => RowReader {
  const layout = layoutOf(ours);
  const lowest = ours.map(({ range, scale }) => toStored(range[0], scale));
  const highest = ours.map(({ range, scale }) => toStored(range[1], scale));
  const isInRange = (stored: number | null, column: number): boolean =>
    stored === null || (stored >= (lowest[column] ?? 0) && stored <= (highest[column] ?? 0));
  const repair = translator(ours, layout);
  // Nearly every row is already what it should be.
  const check: RowReader = (row) => (row.length === ours.length && row.every(isInRange) ? row : repair(row));
  return (theirs) => (isDeepStrictEqual(theirs, layout) ? check : translator(ours, theirs));
}

const hostReaderFor = rowReaders(hostMetrics);
const gpuReaderFor = rowReaders(gpuMetrics);

const isCell = (value: unknown): boolean => value === null || Number.isInteger(value);
const isRow = (row: unknown): row is Row => Array.isArray(row) && row.every(isCell);
const isRowOrNull = (row: unknown): row is Row | null => row === null || isRow(row);

/** Checks frames by hand, since they are most of what a hub parses. The reader gives null for a malformed one. */
export function frameReader(layouts: Hello["layouts"]): (frame: unknown) => ReadFrame | null {
  const readHost = hostReaderFor(layouts.host);
  const readGpu = gpuReaderFor(layouts.gpu);
  return (frame) => {
    if (!Array.isArray(frame)) return null;
    const [second, revision, host, gpus] = frame;
    if (!Number.isInteger(second) || !Number.isInteger(revision) || !isRow(host)) return null;
    if (!Array.isArray(gpus) || gpus.length > limits.gpusPerHost || !gpus.every(isRowOrNull)) return null;
    return { second, revision, host: readHost(host), gpus: gpus.map((row) => row && readGpu(row)) };
  };
}
