import { type LiveSample, type MetricName, metricByName, type Trace } from "@warpwatch/model";

/** One step of a line: its start in seconds since 1970, and its mean and extremes. */
export interface Point {
  x: number;
  y: number;
  min: number;
  max: number;
}

export function pointsOf({ unixSeconds, min, mean, max }: Trace): Point[] {
  return unixSeconds.map((x, at) => {
    const y = mean[at] ?? Number.NaN;
    return { x, y, min: min[at] ?? y, max: max[at] ?? y };
  });
}

export type Reading = [second: number, value: number];

export function readingsOf(samples: readonly LiveSample[], metric: MetricName, gpuId: string | null): Reading[] {
  return samples.flatMap((sample): Reading[] => {
    const values: Partial<Record<MetricName, number | null>> | undefined = gpuId ? sample.gpus[gpuId] : sample.host;
    const value = values?.[metric] ?? null;
    return value === null ? [] : [[sample.second, value]];
  });
}

/** A step with one more point in it, which makes `count`. */
function blended({ x, y, min, max }: Point, point: Point, count: number): Point {
  return { x, y: y + (point.y - y) / count, min: Math.min(min, point.min), max: Math.max(max, point.max) };
}

interface Join {
  metric: MetricName;
  stepSeconds: number;
  /** When the stored points were fetched, which says how full their last step is. */
  fetchedAt: number;
}

/** The stored points, continued by live readings that may overlap them. */
export function joinLive(stored: Point[], readings: Reading[], { metric, stepSeconds, fetchedAt }: Join): Point[] {
  const isFlags = metricByName[metric].unit === "flags";
  const points = [...stored];
  let last = points.at(-1);
  let counted = last ? Math.max(last.x, Math.min(last.x + stepSeconds, Math.floor(fetchedAt)) - 1) : -1;
  let count = last ? counted - last.x + 1 : 0;
  for (const [second, value] of readings) {
    if (second <= counted) continue;
    counted = second;
    const x = second - (second % stepSeconds);
    const point = { x, y: value, min: value, max: value };
    if (last?.x === x) {
      count++;
      last = isFlags
        ? { x, y: last.y | value, min: last.min & value, max: last.max | value }
        : blended(last, point, count);
      points[points.length - 1] = last;
    } else {
      count = 1;
      last = point;
      points.push(last);
    }
  }
  return points;
}

/** Points further apart than this are not joined: a step is missing between them. */
export const gapOf = (stepSeconds: number): number => stepSeconds * 1.5;

/** The unbroken stretches of a line. */
export function runsOf(points: readonly Point[], stepSeconds: number): Point[][] {
  const runs: Point[][] = [];
  points.forEach((point, at) => {
    const previous = points[at - 1];
    if (previous && point.x - previous.x <= gapOf(stepSeconds)) runs.at(-1)?.push(point);
    else runs.push([point]);
  });
  return runs;
}

/** The point nearest to `second`, unless it is further than `reach`. */
export function pointNear(points: readonly Point[], second: number, reach: number): Point | undefined {
  const distance = (point: Point): number => Math.abs(point.x - second);
  const around = [points.findLast(({ x }) => x <= second), points.find(({ x }) => x > second)];
  return around
    .filter((point): point is Point => point !== undefined && distance(point) <= reach)
    .sort((one, other) => distance(one) - distance(other))[0];
}

/** The points at a longer step, with their extremes kept. */
export function condensed(points: readonly Point[], stepSeconds: number): Point[] {
  const steps: Point[] = [];
  let count = 0;
  for (const point of points) {
    const x = point.x - (point.x % stepSeconds);
    const last = steps.at(-1);
    if (last?.x === x) {
      steps[steps.length - 1] = blended(last, point, ++count);
    } else {
      count = 1;
      steps.push({ ...point, x });
    }
  }
  return steps;
}
