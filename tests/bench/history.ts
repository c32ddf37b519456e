import { mkdirSync } from "node:fs";
import { createLog } from "@warpwatch/hub";
import { gpuMetrics, type History, hostMetrics, type UsageReport } from "@warpwatch/model";
import { openStore } from "@warpwatch/store";
import { parseRange, presets } from "../../apps/web/src/charts/range";
import type { Api } from "../support/api";
import { startHubProcess } from "../support/hub-process";
import { startPostgres } from "../support/postgres";
import { repositoryRoot as packageRoot, scratchFolder } from "../support/processes";
import type { Figure } from "./figures";
import { gpuIdOf, HOURS_OF_SECONDS, loadHistory } from "./history-load";
import { GPUS_PER_HOST } from "./options";

const [HOUR, DAY] = [3600, 86_400];
const CHART_TARGET_MS = 200;
const REPORT_TARGET_MS = 1000;
const READS = 5;

const namesOf = (metrics: readonly { name: string }[]) => metrics.map(({ name }) => name).join();
const OF_EACH_GPU =
  "verdictFlags,utilizationPercent,memoryUsedBytes,powerWatts,temperatureCelsius,smClockMhz,pcieRxBytesPerSecond";

/** The one request that fills all of a page's charts. */
const pages = {
  GPU: (host: number) => `/gpus/${gpuIdOf(host, host % GPUS_PER_HOST)}/history?metrics=${namesOf(gpuMetrics)}`,
  host: (host: number) => `/hosts/${host}/history?metrics=${OF_EACH_GPU},${namesOf(hostMetrics)}`,
  fleet: () => "/fleet/history?metrics=utilizationPercent,memoryUsedBytes,powerWatts",
};

/** The lines that must be full. A made-up GPU may lack a few of the catalogue's metrics. */
const LINES = {
  GPU: gpuMetrics.length - 4,
  host: GPUS_PER_HOST * OF_EACH_GPU.split(",").length + hostMetrics.length,
  fleet: 3,
};

const secondsAgo = (seconds: number) => new Date((Math.floor(Date.now() / 1000) - seconds) * 1000).toISOString();

/** The slowest of a few reads, to the last byte. An answer that lacks its data would be fast, so it is an error. */
async function slowest<Answer>(api: Api, pathOf: () => string, isWhole: (answer: Answer) => boolean) {
  let most = 0;
  for (let read = 0; read < READS; read++) {
    const [path, before] = [pathOf(), performance.now()];
    const response = await api.send("GET", path);
    const text = await response.text();
    most = Math.max(most, performance.now() - before);
    if (!response.ok || !isWhole(JSON.parse(text))) throw new Error(`${path} answered ${text.slice(0, 300)}`);
  }
  return most;
}

function figureOf(measure: string, times: [name: string, ms: number][], targetMs: number | null): Figure {
  return {
    measure,
    measured: `${times.map(([name, ms]) => `${name} ${Math.round(ms)}`).join(", ")} ms`,
    target: targetMs === null ? null : `under ${targetMs} ms`,
    met: targetMs === null ? null : times.every(([, ms]) => ms < targetMs),
  };
}

async function timeCharts(api: Api, hosts: number, days: number): Promise<Figure[]> {
  const figures: Figure[] = [];
  let reads = 0;
  // Each read is of another host, far from the last, so that its rows are not yet in PostgreSQL's buffers.
  const nextHost = () => ((reads++ * 37) % hosts) + 1;
  for (const [page, pathOf] of Object.entries(pages)) {
    const times = { targeted: [] as [string, number][], others: [] as [string, number][] };
    for (const preset of presets) {
      const { seconds } = parseRange("", preset) as { seconds: number };
      // The history ends a minute or two before the reads.
      const loadedSeconds = Math.min(seconds, days * DAY) - 300;
      const isWhole = ({ stepSeconds, traces }: History) =>
        traces.filter(({ unixSeconds }) => (unixSeconds.length + 1) * stepSeconds >= 0.9 * loadedSeconds).length >=
        LINES[page as keyof typeof pages];
      const path = () => `${pathOf(nextHost())}&from=${secondsAgo(seconds)}&to=${secondsAgo(-3)}`;
      const ms = await slowest(api, path, isWhole);
      times[seconds >= HOUR && seconds <= 30 * DAY ? "targeted" : "others"].push([preset, ms]);
    }
    figures.push(
      figureOf(`All charts of the ${page} page, slowest of ${READS}`, times.targeted, CHART_TARGET_MS),
      figureOf(`The ${page} page's other ranges`, times.others, null),
    );
  }
  return figures;
}

async function timeReports(api: Api): Promise<Figure> {
  const times: [string, number][] = [];
  for (const by of ["user", "host", "model", "label:rack"]) {
    const path = () => `/usage?from=${secondsAgo(30 * DAY)}&by=${by}`;
    times.push([`by ${by}`, await slowest(api, path, ({ totals }: UsageReport) => totals.heldGpuHours > 0)]);
  }
  return figureOf(`A month's usage report, slowest of ${READS}`, times, REPORT_TARGET_MS);
}

/** Bulk-loads a made-up fleet's past into a PostgreSQL of its own, and times a new hub's answers over HTTP. */
export async function measureHistory(options: { gpus: number; days: number; keep?: string }): Promise<Figure[]> {
  const { gpus, days, keep } = options;
  const hosts = Math.max(3, Math.ceil(gpus / GPUS_PER_HOST));
  if (keep) mkdirSync(keep, { recursive: true });
  const postgres = await startPostgres({ keep });
  try {
    const common = { packageRoot, log: createLog("error"), dataFolder: scratchFolder() };
    const store = await openStore({ ...common, databaseUrl: postgres.url });
    try {
      await loadHistory(store, hosts, days);
      // As autovacuum would have by now. It takes longer than the store lets a statement run.
      await postgres.query("VACUUM ANALYZE");
      // Time has passed meanwhile.
      await loadHistory(store, hosts, days);
    } finally {
      await store.close();
    }
    const [{ size }] = await postgres.query("SELECT pg_size_pretty(pg_database_size(current_database())) AS size");
    const measured = `${hosts * GPUS_PER_HOST} GPUs, ${days} days, seconds for ${HOURS_OF_SECONDS} hours: ${size}`;
    const { api, running } = await startHubProcess({ env: { DATABASE_URL: postgres.url } });
    try {
      const loaded = { measure: "History loaded", measured, target: null, met: null };
      return [loaded, ...(await timeCharts(api, hosts, days)), await timeReports(api)];
    } finally {
      await running.stop();
    }
  } finally {
    await postgres.stop();
  }
}
