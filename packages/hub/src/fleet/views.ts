import {
  type FleetGpu,
  fromRow,
  type GpuFacts,
  type GpuStatus,
  gpuMetrics,
  type Host,
  type HostDetail,
  hostMetrics,
  type Labels,
} from "@warpwatch/model";
import { loadAveragesOf, verdictOf } from "../load/views";
import type { Fleet, FleetHost, PlacedGpu } from "./fleet";

export const isoOfSecond = (second: number): string => new Date(second * 1000).toISOString();

export const stateOf = (host: FleetHost): Host["state"] => (host.online ? "online" : "offline");

/** Facts arrive a moment before their status; until then a GPU's processes are unknown. */
export function statusOf({ summary }: FleetHost, { id }: GpuFacts): GpuStatus {
  const status = summary.status?.gpus.find((gpu) => gpu.id === id);
  return (
    status ?? {
      id,
      state: "ok",
      processes: [],
      processCount: null,
      migInstances: [],
      processesHidden: null,
      pcieLink: null,
      health: null,
    }
  );
}

export function hostView(fleet: Fleet, host: FleetHost): Host {
  const { row, summary } = host;
  return {
    id: row.id,
    name: row.name,
    state: stateOf(host),
    labels: row.labels as Labels,
    simulated: row.simulated,
    enrolledAt: row.enrolledAt.toISOString(),
    enrolmentTokenId: row.enrolmentTokenId,
    retiredAt: row.retiredAt?.toISOString() ?? null,
    maintenance: host.standing.maintenance,
    lastSeenAt: summary.lastSeenAt === null ? null : new Date(summary.lastSeenAt).toISOString(),
    agentVersion: row.agentVersion,
    facts: summary.facts?.host ?? null,
    sources: summary.status?.sources ?? [],
    gpuCount: fleet.gpusOf(host).length,
    metrics: fromRow(hostMetrics, summary.sample?.host ?? []),
    sampledAt: summary.sample && isoOfSecond(summary.sample.second),
    loadAverages: loadAveragesOf(host, fleet.gpusOf(host)),
    refusedCount: row.refusedCount,
  };
}

export function gpuView({ host, facts }: PlacedGpu): FleetGpu {
  const { sample } = host.summary;
  const row = sample?.gpus.get(facts.id);
  return {
    hostId: host.row.id,
    ...facts,
    ...statusOf(host, facts),
    verdict: verdictOf(host, facts.id),
    loadAverages: loadAveragesOf(host, [facts]),
    metrics: fromRow(gpuMetrics, row ?? []),
    hostName: host.row.name,
    hostState: stateOf(host),
    sampledAt: sample && row ? isoOfSecond(sample.second) : null,
  };
}

export function hostDetailView(fleet: Fleet, host: FleetHost): HostDetail {
  const { opencl = null, binaries = null } = host.summary.facts ?? {};
  return {
    opencl,
    ...hostView(fleet, host),
    binaries,
    health: host.summary.status?.health ?? null,
    gpus: fleet.gpusOf(host).map((facts) => gpuView({ host, facts })),
  };
}
