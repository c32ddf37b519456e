import type { NvmlLoads } from "../../addon/nvml";
import type { Tenant } from "../collector";
import { steadyLoad } from "../processes/load";

/** The tenants with the loads that the driver has sampled. `isIdle` says that the GPU as a whole does nothing. */
export function withLoads(tenants: Tenant[], { samples }: NvmlLoads, isIdle: boolean): Tenant[] {
  const sampled = new Set(samples?.map(({ pid }) => pid));
  // A busy GPU whose samples name none of its processes, as in a container, says nothing about them.
  const unsampled = samples && (isIdle || tenants.some(({ pid }) => sampled.has(pid))) ? 0 : null;
  const loadOf = (pid: number): number | null => {
    if (!samples || !sampled.has(pid)) return unsampled;
    const valid = samples.filter((sample) => sample.pid === pid && sample.percent <= 100);
    return valid.length > 0 ? valid.reduce((sum, { percent }) => sum + percent, 0) / valid.length : null;
  };
  return tenants.map((tenant) => ({
    ...tenant,
    utilizationPercent: steadyLoad(tenant.utilizationPercent, loadOf(tenant.pid)),
  }));
}

/** A fresh list of tenants, with the loads that they last had. */
export function keepingLoads(tenants: Tenant[], earlier: Tenant[]): Tenant[] {
  const loads = new Map(earlier.map(({ pid, utilizationPercent }) => [pid, utilizationPercent]));
  return tenants.map((tenant) => ({ ...tenant, utilizationPercent: loads.get(tenant.pid) ?? null }));
}
