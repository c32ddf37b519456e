import {
  type Block,
  ColumnRoom,
  type History,
  hostMetrics,
  type Metric,
  type MetricName,
  metricByName,
  type Trace,
} from "@warpwatch/model";
import { type Grid, type Span, type Store, type Tallies, Tally } from "@warpwatch/store";
import pLimit from "p-limit";
import { HttpProblem } from "../http/problem";
import { readFleet, recentMinutes, SMALL_FLEET_GPUS } from "./fleet-reader";
import { planRead } from "./plan";
import type { KeptFrom } from "./retention";
import { readSources, type Source, spanOf } from "./series-reader";
import { traceOf } from "./trace";

/** A host's own series, or one GPU in one host. */
interface Place {
  hostId: string;
  gpuId: string | null;
}

type KnownPlace = Place & Pick<Source, "seriesId">;

export interface HistoryQuery {
  scope: { hostId: string } | { gpuId: string } | "fleet";
  metrics: MetricName[];
  /** Seconds since 1970; `to` is exclusive. The range is widened to whole steps. */
  from: number;
  to: number;
  stepSeconds?: number | undefined;
  /** The scope's GPUs as they are now, which may have nothing stored yet. */
  presentGpus: { hostId: string; gpuId: string }[];
  live(hostId: string, gpuId: string | null, from: number, to: number): Block[];
}

/** Traces that are read together, from the same series. */
interface Subject {
  gpuId: string | null;
  metrics: Metric[];
  places: KnownPlace[];
}

/** The database fetches one GPU's rows while the hub adds up another's. */
const SUBJECTS_AT_ONCE = 2;

const isOfHosts = ({ number }: Metric): boolean => hostMetrics.some((metric) => metric.number === number);

export async function readHistory(store: Store, keptFrom: KeptFrom, query: HistoryQuery): Promise<History> {
  const { scope } = query;
  const metrics = [...new Set(query.metrics)].map((name) => metricByName[name]);
  const misplaced = scope === "fleet" || "gpuId" in scope ? metrics.find(isOfHosts) : undefined;
  if (misplaced) {
    throw HttpProblem.atField(
      400,
      "metrics",
      `${misplaced.name} is a metric of hosts. Ask for it in a host's history.`,
    );
  }
  if (scope === "fleet") return readFleetHistory(store, keptFrom, query, metrics);

  const subjects = subjectsOf(scope, metrics, await placesOf(store, query));
  const traceCount = subjects.reduce((sum, subject) => sum + subject.metrics.length, 0);
  const { tier, grid } = planRead({ ...query, fleet: false, series: subjects.length, traces: traceCount }, keptFrom);
  const span = spanOf(grid);
  // The live windows are copied first: what leaves them during the read may reach the database too late for it.
  const reads = subjects.map((subject) => ({ ...subject, sources: sourcesOf(subject.places, query, span) }));
  const spareRooms: ColumnRoom[] = [];
  const limit = pLimit(SUBJECTS_AT_ONCE);
  const reading = limit.map(reads, async ({ gpuId, metrics, sources }) => {
    const tallies = talliesOf(metrics, grid);
    const room = spareRooms.pop() ?? new ColumnRoom();
    await readSources(store.telemetry.rows, sources, tier, span, { tallies, room });
    spareRooms.push(room);
    const own = tracesOf(metrics, gpuId, tallies, true);
    const hasLeft = "hostId" in scope && gpuId !== null && !query.presentGpus.some((gpu) => gpu.gpuId === gpuId);
    return hasLeft && own.every(({ unixSeconds }) => unixSeconds.length === 0) ? [] : own;
  });
  const traces = (await reading.finally(() => limit.clearQueue())).flat();
  return { stepSeconds: grid.stepSeconds, traces };
}

async function readFleetHistory(
  store: Store,
  keptFrom: KeptFrom,
  query: HistoryQuery,
  metrics: Metric[],
): Promise<History> {
  const { tier, grid } = planRead({ ...query, fleet: true, series: 1, traces: metrics.length }, keptFrom);
  const places = query.presentGpus.length <= SMALL_FLEET_GPUS ? await placesOf(store, query) : null;
  const span = recentMinutes();
  const recent = places && places.length <= SMALL_FLEET_GPUS ? { span, sources: sourcesOf(places, query, span) } : null;
  const tallies = talliesOf(metrics, grid);
  await readFleet(store.telemetry.rows, recent, tier, spanOf(grid), tallies);
  return { stepSeconds: grid.stepSeconds, traces: tracesOf(metrics, null, tallies, false) };
}

/** The present GPUs in their order, then the other stored series of the scope. */
async function placesOf({ prisma }: Store, { scope, presentGpus }: HistoryQuery): Promise<KnownPlace[]> {
  const stored = await prisma.series.findMany({
    where: scope === "fleet" ? { gpuId: { not: "" } } : scope,
    take: scope === "fleet" ? SMALL_FLEET_GPUS + 1 : undefined,
    orderBy: { id: "asc" },
  });
  const places = new Map<string, KnownPlace>();
  for (const gpu of presentGpus) places.set(`${gpu.hostId}/${gpu.gpuId}`, { seriesId: null, ...gpu });
  for (const { id, hostId, gpuId } of stored) {
    places.set(`${hostId}/${gpuId}`, { hostId, gpuId: gpuId || null, seriesId: id });
  }
  return [...places.values()];
}

function subjectsOf(scope: { hostId: string } | { gpuId: string }, metrics: Metric[], places: KnownPlace[]): Subject[] {
  if ("gpuId" in scope) {
    const arrival = ({ seriesId }: KnownPlace): number => seriesId ?? Number.MAX_SAFE_INTEGER;
    return [{ gpuId: scope.gpuId, metrics, places: places.toSorted((a, b) => arrival(a) - arrival(b)) }];
  }
  const host = places.find(({ gpuId }) => gpuId === null) ?? { ...scope, gpuId: null, seriesId: null };
  return [host, ...places.filter((place) => place !== host)]
    .map((place) => ({
      gpuId: place.gpuId,
      metrics: metrics.filter((metric) => isOfHosts(metric) === (place === host)),
      places: [place],
    }))
    .filter((subject) => subject.metrics.length > 0);
}

function sourcesOf(places: KnownPlace[], { live }: HistoryQuery, { from, to }: Span): Source[] {
  return places.map(({ seriesId, hostId, gpuId }) => ({ seriesId, live: live(hostId, gpuId, from * 60, to * 60) }));
}

function talliesOf(metrics: Metric[], grid: Grid): Tallies {
  return new Map(metrics.map(({ number, scale }) => [number, new Tally(number, scale, grid)]));
}

function tracesOf(metrics: Metric[], gpuId: string | null, tallies: Tallies, ofSamples: boolean): Trace[] {
  return metrics.flatMap((metric) => {
    const tally = tallies.get(metric.number);
    return tally ? traceOf(metric, gpuId, tally, ofSamples) : [];
  });
}
