import {
  fromRow,
  type GpuCell,
  gpuMetrics,
  type HostCells,
  type HostOutline,
  hostMetrics,
  type Labels,
  type LiveSample,
  readerOf,
} from "@warpwatch/model";
import type { Fleet, FleetHost } from "../fleet/fleet";
import { stateOf, statusOf } from "../fleet/views";
import { loadAveragesOf, loadCellOf, verdictOf } from "../load/views";

const MEBIBYTE = 2 ** 20;
const utilizationIn = readerOf("utilizationPercent");
const memoryIn = readerOf("memoryUsedBytes");
const powerIn = readerOf("powerWatts");
const celsiusIn = readerOf("temperatureCelsius");

export function outlineOf(fleet: Fleet, host: FleetHost): HostOutline {
  const { id, name, labels, simulated, enrolmentTokenId } = host.row;
  const { badges, maintenance } = host.standing;
  return {
    id,
    name,
    state: stateOf(host),
    labels: labels as Labels,
    simulated,
    enrolmentTokenId,
    alerts: badges.get(null),
    maintenance: maintenance ? true : undefined,
    troubles: host.summary.status?.sources.filter(({ state }) => state !== "ok") ?? [],
    gpus: fleet.gpusOf(host).map((facts) => {
      const { id, index, name, memoryTotalBytes, memoryShared, migEnabled } = facts;
      const { state, processes, processCount } = statusOf(host, facts);
      const users = [...new Set(processes.flatMap(({ user, probe }) => (probe ? [] : (user ?? []))))].sort();
      const alerts = badges.get(id);
      return { id, index, name, state, memoryTotalBytes, memoryShared, migEnabled, users, processCount, alerts };
    }),
  };
}

export function cellsOf(fleet: Fleet, host: FleetHost): HostCells | null {
  const { sample } = host.summary;
  if (!sample) return null;
  const present = fleet.gpusOf(host);
  const gpus = present.map(({ id }): GpuCell => {
    const row = sample.gpus.get(id);
    const bytes = memoryIn(row);
    const watts = powerIn(row);
    return [
      utilizationIn(row),
      bytes && bytes / MEBIBYTE,
      watts && Math.round(watts),
      celsiusIn(row),
      verdictOf(host, id),
      loadCellOf(host, [{ id }]),
    ];
  });
  return [host.row.id, sample.second, fromRow(hostMetrics, sample.host).cpuPercent, gpus, loadCellOf(host, present)];
}

export function liveSampleOf(fleet: Fleet, host: FleetHost): LiveSample | null {
  const { sample } = host.summary;
  const present = fleet.gpusOf(host);
  return (
    sample && {
      hostId: host.row.id,
      second: sample.second,
      host: fromRow(hostMetrics, sample.host),
      gpus: Object.fromEntries([...sample.gpus].map(([id, values]) => [id, fromRow(gpuMetrics, values)])),
      loadAverages: loadAveragesOf(host, present),
      judged: Object.fromEntries(
        present.map((gpu) => [gpu.id, { verdict: verdictOf(host, gpu.id), loadAverages: loadAveragesOf(host, [gpu]) }]),
      ),
    }
  );
}
