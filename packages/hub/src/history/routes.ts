import {
  gpuMetrics,
  type History,
  historySchema,
  hostMetrics,
  type Metric,
  type MetricName,
  type Series,
  seriesSchema,
} from "@warpwatch/model";
import { z } from "zod";
import type { Place } from "../cluster/messages";
import type { FleetHost } from "../fleet/fleet";
import { requireHost } from "../fleet/routes";
import { isoOfSecond } from "../fleet/views";
import { HttpProblem } from "../http/problem";
import { timeRangeOf, timeRangeQuerySchema } from "../http/time-range";
import type { Services } from "../services";
import { SMALL_FLEET_GPUS } from "./fleet-reader";

const MAX_STEP_SECONDS = 366 * 86_400;

const rangeQuerySchema = timeRangeQuerySchema.extend({
  stepSeconds: z.coerce
    .number()
    .int()
    .min(1)
    .max(MAX_STEP_SECONDS)
    .optional()
    .describe("Chosen to suit the range by default."),
});

const metricName = (metrics: readonly Metric<MetricName>[]): z.ZodType<MetricName, string> =>
  z.enum(metrics.map(({ name }) => name));

const metricNames = (metrics: readonly Metric<MetricName>[]): z.ZodType<MetricName[], string> =>
  z
    .string()
    .transform((list) => [...new Set(list.split(","))])
    .pipe(z.array(metricName(metrics)))
    .describe(`One or more of these, with commas between: ${metrics.map(({ name }) => name).join(", ")}.`);

const gpuHistoryQuerySchema = rangeQuerySchema.extend({ metrics: metricNames(gpuMetrics) });
const hostHistoryQuerySchema = rangeQuerySchema.extend({ metrics: metricNames([...gpuMetrics, ...hostMetrics]) });
const seriesQuerySchema = rangeQuerySchema.extend({ metric: metricName(gpuMetrics) });

function asSeries({ stepSeconds, traces: [trace] }: History): Series {
  const points = trace?.unixSeconds.map((second, index) => ({
    t: isoOfSecond(second),
    min: trace.min[index] as number,
    mean: trace.mean[index] as number,
    max: trace.max[index] as number,
  }));
  return { stepSeconds, points: points ?? [] };
}

export function addHistoryRoutes({ api, fleet, history, cluster }: Services): void {
  type Scope = Parameters<typeof history.read>[0]["scope"];

  function presentGpus(scope: Scope): { hostId: string; gpuId: string }[] {
    const gpusOf = (host: FleetHost | undefined): { hostId: string; gpuId: string }[] =>
      host ? fleet.gpusOf(host).map(({ id }) => ({ hostId: host.row.id, gpuId: id })) : [];
    if (scope === "fleet") return fleet.hostsInService().flatMap(gpusOf);
    if ("hostId" in scope) return gpusOf(fleet.host(scope.hostId));
    return gpusOf(fleet.gpu(scope.gpuId)?.host).filter(({ gpuId }) => gpuId === scope.gpuId);
  }

  /** The series whose live windows a read takes in. */
  function livePlaces(scope: Scope, gpus: Place[]): Place[] {
    if (scope === "fleet") return gpus.length <= SMALL_FLEET_GPUS ? gpus : [];
    return "hostId" in scope ? [{ ...scope, gpuId: null }, ...gpus] : gpus;
  }

  async function read(scope: Scope, metrics: MetricName[], query: z.infer<typeof rangeQuerySchema>): Promise<History> {
    const [range, gpus] = [timeRangeOf(query), presentGpus(scope)];
    const live = await cluster.openMinutes.of(livePlaces(scope, gpus), range);
    return history.read({ scope, metrics, ...range, stepSeconds: query.stepSeconds, presentGpus: gpus, live });
  }

  /** A GPU that has left the fleet still has its history. */
  async function gpuScope(gpuId: string): Promise<Scope> {
    if (!fleet.gpu(gpuId) && !(await history.hasGpu(gpuId))) throw HttpProblem.notFound("GPU", gpuId);
    return { gpuId };
  }

  api.route(
    "GET /gpus/{id}/series",
    { summary: "One metric of a GPU, as points", needs: "viewer", query: seriesQuerySchema, answer: seriesSchema },
    async ({ id, query }) => asSeries(await read(await gpuScope(id), [query.metric], query)),
  );

  api.route(
    "GET /gpus/{id}/history",
    {
      summary: "Several metrics of a GPU, as columns",
      needs: "viewer",
      query: gpuHistoryQuerySchema,
      answer: historySchema,
    },
    async ({ id, query }) => read(await gpuScope(id), query.metrics, query),
  );

  api.route(
    "GET /hosts/{id}/history",
    {
      summary: "Metrics of a host and of each of its GPUs",
      needs: "viewer",
      query: hostHistoryQuerySchema,
      answer: historySchema,
    },
    ({ id, query }) => read({ hostId: requireHost(fleet, id).row.id }, query.metrics, query),
  );

  api.route(
    "GET /fleet/history",
    {
      summary: "GPU metrics across the fleet, by the minute",
      needs: "viewer",
      query: gpuHistoryQuerySchema,
      answer: historySchema,
    },
    ({ query }) => read("fleet", query.metrics, query),
  );
}
