import { commonestFirst, count, type HostView, isReporting, plus, type Use } from "./model";

export interface Totals {
  hosts: number;
  gpus: number;
  hostsByProblem: Record<NonNullable<HostView["problem"]>, number>;
  hostsInMaintenance: number;
  byUse: Record<Use, number>;
  starved: number;
  utilizationPercent: number | null;
  powerWatts: number | null;
  memoryUsedBytes: number | null;
  /** Of the GPUs that report their use of it. */
  memoryTotalBytes: number | null;
  freeByModel: [model: string, gpus: number][];
  gpusWithUsers: number;
  byUser: [user: string, gpus: number][];
}

/** One pass and no lists, since it runs each second over every GPU of the fleet. */
export function totalsOf(hosts: readonly HostView[]): Totals {
  const totals: Totals = {
    hosts: hosts.length,
    gpus: 0,
    hostsByProblem: { critical: 0, warning: 0, offline: 0 },
    hostsInMaintenance: 0,
    byUse: { busy: 0, held: 0, free: 0, unknown: 0, fault: 0, stale: 0 },
    starved: 0,
    utilizationPercent: null,
    powerWatts: null,
    memoryUsedBytes: null,
    memoryTotalBytes: null,
    freeByModel: [],
    gpusWithUsers: 0,
    byUser: [],
  };
  const [freeByModel, byUser] = [new Map<string, number>(), new Map<string, number>()];
  const utilization = { sum: 0, gpus: 0 };
  for (const { problem, maintenance, gpus } of hosts) {
    if (problem) totals.hostsByProblem[problem]++;
    if (maintenance) totals.hostsInMaintenance++;
    totals.gpus += gpus.length;
    for (const gpu of gpus) {
      totals.byUse[gpu.use]++;
      if (gpu.verdict === "starved") totals.starved++;
      if (gpu.use === "free") count(freeByModel, gpu.name);
      if (!isReporting(gpu)) continue;
      if (gpu.utilizationPercent !== null) utilization.gpus++;
      utilization.sum += gpu.utilizationPercent ?? 0;
      totals.powerWatts = plus(totals.powerWatts, gpu.powerWatts);
      if (gpu.memoryUsedBytes !== null && gpu.memoryTotalBytes !== null) {
        totals.memoryUsedBytes = plus(totals.memoryUsedBytes, gpu.memoryUsedBytes);
        totals.memoryTotalBytes = plus(totals.memoryTotalBytes, gpu.memoryTotalBytes);
      }
      if (gpu.users.length > 0) totals.gpusWithUsers++;
      for (const user of gpu.users) count(byUser, user);
    }
  }
  return {
    ...totals,
    utilizationPercent: utilization.gpus > 0 ? utilization.sum / utilization.gpus : null,
    freeByModel: commonestFirst(freeByModel),
    byUser: commonestFirst(byUser),
  };
}
