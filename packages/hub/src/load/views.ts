import {
  type FleetLoad,
  type LoadAverages,
  type LoadCell,
  VERDICT_STALE_SECONDS,
  type Verdict,
  verdictNames,
} from "@warpwatch/model";
import { type Fleet, type FleetHost, gpuStateOf } from "../fleet/fleet";
import { type Damped, verdictIn } from "./damping";

const isCurrent = ({ online }: FleetHost, second: number, now = Date.now()): boolean =>
  online && now / 1000 - second <= VERDICT_STALE_SECONDS;

/** Unknown once the host is offline or its last sample stale. */
export function verdictOf(host: FleetHost, gpuId: string): Verdict {
  const { sample } = host.summary;
  if (!sample || !isCurrent(host, sample.second)) return "unknown";
  const row = sample.gpus.get(gpuId);
  if (row) return verdictIn(row);
  // One late answer is a busy host, and must not make the verdict blink.
  const last = host.summary.loads.get(gpuId);
  return last && sample.second - last.second <= 1 && gpuStateOf(host, gpuId) === "ok" ? last.verdict : "unknown";
}

function currentLoads(host: FleetHost, gpus: { id: string }[]): Damped[] {
  const now = Date.now();
  const loads: Damped[] = [];
  for (const { id } of gpus) {
    const load = host.summary.loads.get(id);
    if (load && isCurrent(host, load.second, now)) loads.push(load);
  }
  return loads;
}

function sumAt(loads: Damped[], horizon: number): number {
  let sum = 0;
  for (const { means } of loads) sum += means[horizon] ?? 0;
  return Math.round(100 * sum) / 100;
}

function sumOf(loads: Damped[]): LoadAverages | null {
  if (loads.length === 0) return null;
  return {
    oneMinute: sumAt(loads, 0),
    fiveMinutes: sumAt(loads, 1),
    fifteenMinutes: sumAt(loads, 2),
    gpuCount: loads.length,
  };
}

/** Of some of a host's GPUs together. Null when none has a known load. */
export const loadAveragesOf = (host: FleetHost, gpus: { id: string }[]): LoadAverages | null =>
  sumOf(currentLoads(host, gpus));

export function loadCellOf(host: FleetHost, gpus: { id: string }[]): LoadCell {
  const averages = loadAveragesOf(host, gpus);
  return averages && [averages.oneMinute, averages.fiveMinutes, averages.fifteenMinutes];
}

const fleetAveragesOf = (fleet: Fleet): LoadAverages | null =>
  sumOf(fleet.hostsInService().flatMap((host) => currentLoads(host, fleet.gpusOf(host))));

export function fleetLoadOf(fleet: Fleet): FleetLoad {
  const verdictCounts = Object.fromEntries(verdictNames.map((name) => [name, 0])) as Record<Verdict, number>;
  for (const host of fleet.hostsInService()) {
    for (const { id } of fleet.gpusOf(host)) verdictCounts[verdictOf(host, id)]++;
  }
  return { loadAverages: fleetAveragesOf(fleet), verdictCounts };
}

/** As often as Linux works out its own. */
const SHARED_MILLISECONDS = 5000;
const shared = new WeakMap<Fleet, { at: number; averages: LoadAverages | null }>();

/** The fleet's averages, added up once for all who watch. */
export function sharedLoadAverages(fleet: Fleet): LoadAverages | null {
  const last = shared.get(fleet);
  if (last && performance.now() - last.at < SHARED_MILLISECONDS) return last.averages;
  const averages = fleetAveragesOf(fleet);
  shared.set(fleet, { at: performance.now(), averages });
  return averages;
}
