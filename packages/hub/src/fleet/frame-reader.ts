import {
  fromStored,
  gpuMetrics,
  type Hello,
  hostMetrics,
  type Layout,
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

type RowReader = (row: unknown[]) => Row;

function rowReader(ours: readonly Metric[], theirs: Layout): RowReader {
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

const isRow = (row: unknown): row is unknown[] =>
  Array.isArray(row) && row.every((value) => value === null || Number.isInteger(value));

/** Checks frames by hand, since they are most of what a hub parses. The reader gives null for a malformed one. */
export function frameReader(layouts: Hello["layouts"]): (frame: unknown) => ReadFrame | null {
  const readHost = rowReader(hostMetrics, layouts.host);
  const readGpu = rowReader(gpuMetrics, layouts.gpu);
  return (frame) => {
    if (!Array.isArray(frame)) return null;
    const [second, revision, host, gpus] = frame;
    if (!Number.isInteger(second) || !Number.isInteger(revision) || !isRow(host)) return null;
    if (!Array.isArray(gpus) || gpus.length > limits.gpusPerHost) return null;
    if (!gpus.every((row) => row === null || isRow(row))) return null;
    return { second, revision, host: readHost(host), gpus: gpus.map((row) => row && readGpu(row)) };
  };
}
