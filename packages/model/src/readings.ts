import { type GpuMetricName, gpuMetrics, type Metric, metricByName, type Scale } from "./metrics";

/** Stored integers in the order of a layout; null is unknown. */
export type Row = (number | null)[];

/** Names a row's columns, so that releases with different catalogues understand each other. */
export type Layout = { number: number; scale: Scale }[];

export function layoutOf(metrics: readonly Metric[]): Layout {
  return metrics.map(({ number, scale }) => ({ number, scale }));
}

const powersOf = (base: number): number[] => Array.from({ length: 21 }, (_, exponent) => base ** exponent);
const [powersOfTwo, powersOfTen] = [powersOf(2), powersOf(10)];

/** Raising to a power would be most of the cost of reading a value. */
const power = (base: Scale["base"], exponent: number): number =>
  (base === 2 ? powersOfTwo : powersOfTen)[exponent] ?? base ** exponent;

export function toStored(value: number, { base, exponent }: Scale): number {
  // Adding zero turns -0 into 0.
  return Math.round(exponent < 0 ? value * power(base, -exponent) : value / power(base, exponent)) + 0;
}

export function fromStored(stored: number, { base, exponent }: Scale): number {
  // Dividing gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
  return exponent < 0 ? stored / power(base, -exponent) : stored * power(base, exponent);
}

/** The reading, or null when it is missing or outside the metric's range. */
export function validReading(metric: Metric, value: number | null | undefined): number | null {
  return typeof value === "number" && value >= metric.range[0] && value <= metric.range[1] ? value : null;
}

export function toRow<Name extends string>(
  metrics: readonly Metric<Name>[],
  readings: Partial<Record<Name, number | null>>,
): Row {
  return metrics.map((metric) => {
    const value = validReading(metric, readings[metric.name]);
    return value === null ? null : toStored(value, metric.scale);
  });
}

/** Reads a row in the catalogue's own layout. An empty row gives every metric as unknown. */
export function fromRow<Name extends string>(
  metrics: readonly Metric<Name>[],
  row: Readonly<Row>,
): Record<Name, number | null> {
  const readings = {} as Record<Name, number | null>;
  metrics.forEach((metric, column) => {
    const stored = row[column] ?? null;
    readings[metric.name] = stored === null ? null : fromStored(stored, metric.scale);
  });
  return readings;
}

/** Reads one metric from a GPU's rows, at less cost than `fromRow`. */
export function readerOf(name: GpuMetricName): (row: Readonly<Row> | null | undefined) => number | null {
  const column = gpuMetrics.findIndex((metric) => metric.name === name);
  const { scale } = metricByName[name];
  return (row) => {
    const stored = row?.[column] ?? null;
    return stored === null ? null : fromStored(stored, scale);
  };
}
