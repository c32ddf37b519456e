import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gpuMetrics, hostMetrics } from "@warpwatch/model";
import { residentMebibytes } from "../support/cost";
import { freePort, scratchFolder, startProcess } from "../support/processes";
import { until } from "../support/wait";
import { type Feed, startFeeder } from "./feeder";
import type { Figure } from "./figures";
import { aside, counted } from "./report";
import type { Rig } from "./rig";
import { type CpuWindow, describeWindow, measureWindow, percent, pidOf } from "./window";

/** Creating the series is dear, and happens once. */
const WARM_UP_SECONDS = 45;
const MOST_RATIO = 0.6;

export interface Rival {
  name: string;
  program: string;
  args(listen: string, data: string, config: string): string[];
  /** Makes what it holds in memory visible to queries. */
  flushPath?: string;
}

export const prometheus: Rival = {
  name: "Prometheus",
  program: "prometheus",
  args: (listen, data, config) => [
    `--web.listen-address=${listen}`,
    `--storage.tsdb.path=${data}`,
    `--config.file=${config}`,
  ],
};

export const victoriaMetrics: Rival = {
  name: "VictoriaMetrics",
  program: "victoria-metrics",
  args: (listen, data, config) => [
    `-httpListenAddr=${listen}`,
    `-storageDataPath=${data}`,
    `-promscrape.config=${config}`,
    "-search.latencyOffset=1ms",
  ],
  flushPath: "/internal/force_flush",
};

/** With its default settings, but for a scrape each second. */
export async function startRival(rival: Rival, targets: object[] = []) {
  const folder = scratchFolder();
  const [data, config] = [join(folder, "data"), join(folder, "config.yml")];
  const jobs = targets.length > 0 ? [{ job_name: "dcgm-exporter", static_configs: targets }] : [];
  // JSON is YAML too.
  writeFileSync(
    config,
    JSON.stringify({ global: { scrape_interval: "1s", scrape_timeout: "1s" }, scrape_configs: jobs }),
  );
  const listen = `127.0.0.1:${await freePort()}`;
  const running = startProcess(rival.program, rival.args(listen, data, config));
  async function ask(path: string, init?: RequestInit): Promise<string> {
    const response = await fetch(`http://${listen}${path}`, init);
    const text = await response.text();
    if (!response.ok) throw new Error(`${rival.name} answered ${response.status} at ${path}: ${text}`);
    return text;
  }
  await until(`${rival.name} to start`, () => ask("/metrics")).catch((error) => {
    throw new Error(`${error.message}:\n${running.output()}`);
  });
  return { running, data, ask };
}

/** The samples of the simulated metrics that it can give back for the window. */
async function storedIn(ask: (path: string) => Promise<string>, { from, to }: CpuWindow): Promise<number> {
  let stored = 0;
  for (const { prometheusName } of [...gpuMetrics, ...hostMetrics]) {
    const query = `sum(count_over_time(${prometheusName}[${to - from}ms]))`;
    const answer = JSON.parse(await ask(`/api/v1/query?${new URLSearchParams({ query, time: `${to / 1000}` })}`));
    stored += Number(answer.data.result[0]?.value[1] ?? 0);
  }
  return stored;
}

export interface Contest {
  rival: Rival;
  window: CpuWindow;
  storedShare: number;
  peak: number;
}

/** Lets a rival scrape the fleet's values, while the hub takes the same from the simulator. */
export async function runContest(rig: Rig, rival: Rival, feed: Feed, minutes: number): Promise<Contest> {
  const feeder = await startFeeder(feed);
  const targets = [...feed.keys()].map((name) => ({
    targets: [feeder.address],
    labels: { __metrics_path__: `/${name}`, instance: `${name}:9400` },
  }));
  const { running, ask } = await startRival(rival, targets);
  try {
    await sleep(WARM_UP_SECONDS * 1000);
    const window = await measureWindow(rig, minutes, running);
    const peak = residentMebibytes([pidOf(running)], "VmHWM");
    await sleep(2000);
    feeder.stop();
    if (rival.flushPath) await ask(rival.flushPath).then(() => sleep(2000));
    return { rival, window, peak, storedShare: (await storedIn(ask, window)) / window.due };
  } finally {
    feeder.stop();
    await running.stop("SIGKILL");
  }
}

export function contestFigures({ rival, window, storedShare, peak }: Contest): Figure[] {
  const scaled =
    storedShare < 0.99 ? `, so all of them would take about ${(window.rival / storedShare).toFixed(3)}` : "";
  const stored = `it stored ${percent(storedShare)} of the due values${scaled}`;
  return [
    aside(`CPU of ${rival.name}`, `${window.rival.toFixed(3)} cores; ${stored}; peak ${counted(peak)} MiB`),
    aside(`CPU of hub and Postgres beside ${rival.name}`, describeWindow(window)),
  ];
}

/** The rival is not charged for scrapes that it missed, nor for compaction. The hub is, for its hourly rollup. */
export function ratioFigure({ rival, window }: Contest, rollupCores: number | undefined): Figure {
  const ours = window.ours + (rollupCores ?? 0);
  const ratio = ours / window.rival;
  const rollup =
    rollupCores === undefined ? "without the hourly rollup, which was not measured" : "with the hourly rollup";
  const isTarget = rival === prometheus;
  return {
    measure: `CPU of hub and Postgres against ${rival.name}`,
    measured: `${ratio.toFixed(2)}x (${ours.toFixed(3)} against ${window.rival.toFixed(3)} cores, ${rollup})`,
    target: isTarget ? `at most ${MOST_RATIO}x` : null,
    met: isTarget ? ratio <= MOST_RATIO : null,
  };
}
