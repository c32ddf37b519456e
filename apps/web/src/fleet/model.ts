import {
  type AlertBadge,
  CELLS_PER_TICK,
  type GpuCell,
  type GpuOutline,
  type HostOutline,
  type LoadCell,
  type Verdict,
} from "@warpwatch/model";
import { shortModel } from "../lib/format";
import { isStale } from "../lib/time";
import type { LiveHost } from "../live/state";

const MEBIBYTE = 2 ** 20;

/** A verdict, with all kinds of work as one, or why there is none. */
export type Use = "busy" | "held" | "free" | "unknown" | "fault" | "stale";

export type Gravity = "critical" | "warning";

export const gravityOf = (badge: AlertBadge | undefined): Gravity | null =>
  badge && badge.severity !== "info" ? badge.severity : null;

export interface GpuView extends GpuOutline {
  hostName: string;
  use: Use;
  verdict: Verdict;
  load: LoadCell;
  utilizationPercent: number | null;
  memoryUsedBytes: number | null;
  powerWatts: number | null;
  celsius: number | null;
}

export interface HostView extends Omit<HostOutline, "gpus"> {
  stale: boolean;
  /** The one heading that it is counted under, however many things are wrong with it. */
  problem: Gravity | "offline" | null;
  /** None of its faults is about a GPU. */
  hasOnlyHostAlerts: boolean;
  /** Seconds since the last sample, if there was one. */
  age: number | null;
  cpuPercent: number | null;
  load: LoadCell;
  gpus: GpuView[];
}

export function classify(gpu: Pick<GpuView, "state" | "verdict">, stale: boolean): Use {
  if (stale) return "stale";
  if (gpu.state === "lost" || gpu.state === "hung") return "fault";
  return gpu.verdict === "free" || gpu.verdict === "held" || gpu.verdict === "unknown" ? gpu.verdict : "busy";
}

const NO_CELL: GpuCell = [null, null, null, null, "unknown", null];

type Signs = Pick<HostView, "stale" | "troubles" | "gpus" | "alerts" | "maintenance">;

/** A lost GPU or a failing source counts at once: its alert is still pending, or there is no check for it. */
function problemOf(host: Signs): HostView["problem"] {
  if (host.maintenance) return null;
  if (host.stale) return "offline";
  if (host.gpus.some(({ use }) => use === "fault")) return "critical";
  return gravityOf(host.alerts) ?? (failingSources(host).length > 0 ? "warning" : null);
}

/** Every field is named: spreads would make the first view of a large fleet several times slower. */
function gpuViewsOf({ outline, cells }: LiveHost, stale: boolean): GpuView[] {
  return outline.gpus.map((gpu, at): GpuView => {
    const cell = cells?.[3][at] ?? NO_CELL;
    const isJudged = !stale && gpu.state === "ok";
    const verdict = isJudged ? cell[4] : "unknown";
    return {
      id: gpu.id,
      index: gpu.index,
      name: gpu.name,
      state: gpu.state,
      memoryTotalBytes: gpu.memoryTotalBytes,
      memoryShared: gpu.memoryShared,
      migEnabled: gpu.migEnabled,
      users: gpu.users,
      processCount: gpu.processCount,
      alerts: gpu.alerts,
      hostName: outline.name,
      use: classify({ state: gpu.state, verdict }, stale),
      verdict,
      load: isJudged ? cell[5] : null,
      utilizationPercent: cell[0],
      memoryUsedBytes: cell[1] === null ? null : cell[1] * MEBIBYTE,
      powerWatts: cell[2],
      celsius: cell[3],
    };
  });
}

/** In a large fleet, most hosts are the same from one second to the next. */
const knownGpus = new WeakMap<LiveHost, { stale: boolean; gpus: GpuView[] }>();

function viewOf(live: LiveHost, now: number, turnSeconds: number): HostView {
  const { outline, cells } = live;
  const [, second = null, cpuPercent = null, , load = null] = cells ?? [];
  const stale = isStale(outline.state, second, now - turnSeconds);
  const known = knownGpus.get(live);
  const gpus = known?.stale === stale ? known.gpus : gpuViewsOf(live, stale);
  if (gpus !== known?.gpus) knownGpus.set(live, { stale, gpus });
  const age = second === null ? null : now - second;
  const host = { stale, age, cpuPercent, load: stale ? null : load, ...outline, gpus };
  const hasOnlyHostAlerts = gravityOf(outline.alerts) !== null && !gpus.some(({ alerts }) => gravityOf(alerts));
  return Object.assign(host, { problem: problemOf(host), hasOnlyHostAlerts });
}

export function viewsOf(hosts: readonly LiveHost[], now: number): HostView[] {
  // In a large fleet the hub sends hosts in turns, and one that waits for its turn is not silent.
  const cells = hosts.reduce((sum, { outline }) => sum + Math.max(1, outline.gpus.length), 0);
  return hosts.map((host) => viewOf(host, now, Math.floor(cells / CELLS_PER_TICK)));
}

/** An absent source is no fault: a host need not have every maker's driver. */
export function failingSources(host: Signs): HostView["troubles"] {
  return host.stale ? [] : host.troubles.filter(({ state }) => state !== "absent");
}

export const hasProblem = ({ problem }: HostView): boolean => problem !== null;

export function count(counts: Map<string, number>, name: string): void {
  counts.set(name, (counts.get(name) ?? 0) + 1);
}

export const commonestFirst = (counts: Map<string, number>): [name: string, count: number][] =>
  [...counts].sort(([oneName, one], [otherName, other]) => other - one || oneName.localeCompare(otherName));

/** How often each name occurs, commonest first. */
export function tally(names: Iterable<string>): [name: string, count: number][] {
  const counts = new Map<string, number>();
  for (const name of names) count(counts, name);
  return commonestFirst(counts);
}

/** "8 × H200" */
export function modelsOf(gpus: readonly { name: string }[]): string {
  const models = tally(gpus.map(({ name }) => name)).map(([name, count]) => `${count} × ${shortModel(name)}`);
  return models.join(", ") || "no GPUs";
}

/** The mean of the known values, or null when there is none. */
export function meanOf(values: (number | null)[]): number | null {
  const sum = sumOf(values);
  return sum === null ? null : sum / values.filter((value) => value !== null).length;
}

/** A sum stays unknown until a known value is added. */
export const plus = (sum: number | null, value: number | null): number | null =>
  value === null ? sum : (sum ?? 0) + value;

export const sumOf = (values: (number | null)[]): number | null => values.reduce(plus, null);

/** The GPUs whose values describe the present. */
export const isReporting = ({ use }: GpuView): boolean => use !== "stale" && use !== "fault";
