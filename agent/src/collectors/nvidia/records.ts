import { type GpuFacts, limits, type MigInstance, unknownGpuFacts } from "@warpwatch/model";
import {
  type NvmlFacts,
  type NvmlIdentity,
  type NvmlProcessLists,
  type NvmlTenants,
  nvmlStatus,
} from "../../addon/nvml";
import { countOrNull, type GpuReport, type Tenant, textOrNull } from "../collector";
import { derivedGpuId } from "../hardware";
import { pciAddress } from "../pci";

const UUID = /^[A-Za-z0-9][\w.:@-]{0,95}$/;

/** What is known of a GPU before, or without, its other facts. */
export function identityFacts(identity: NvmlIdentity, index: number | null, machineKey: string): GpuFacts {
  const address = pciAddress(identity.busId);
  const uuid = identity.uuid?.trim() ?? "";
  return {
    ...unknownGpuFacts,
    id: UUID.test(uuid) ? uuid : derivedGpuId(machineKey, address ?? `nvidia-${index}`),
    vendor: "nvidia",
    name: textOrNull(identity.name) ?? "NVIDIA GPU",
    index,
    pciAddress: address,
  };
}

export function withFacts(known: GpuFacts, facts: NvmlFacts): GpuFacts {
  const hasNoMemory = facts.memoryStatus === nvmlStatus.notSupported || facts.memoryTotalBytes === 0;
  return {
    ...known,
    serialNumber: textOrNull(facts.serialNumber),
    computeCapability: textOrNull(facts.computeCapability),
    cores: facts.cores || null,
    memoryTotalBytes: countOrNull(facts.memoryTotalBytes),
    memoryShared: hasNoMemory && !known.migEnabled,
    powerLimitWatts: facts.powerLimitMilliwatts ? facts.powerLimitMilliwatts / 1000 : null,
  };
}

export function withMigMode(known: GpuFacts, { migMode }: NvmlTenants): GpuFacts {
  const migEnabled = migMode === undefined ? known.migEnabled : migMode === 1;
  return migEnabled === known.migEnabled ? known : { ...known, migEnabled };
}

/** A process that both computes and draws is in two lists, with the same memory in each. */
function tenantsIn(lists: NvmlProcessLists, migInstanceId: string | null): Tenant[] {
  const byPid = new Map<number, Tenant>();
  for (const list of ["compute", "mps", "graphics"] as const) {
    const type = list === "graphics" ? "graphics" : "compute";
    for (const { pid, memoryBytes } of lists[list] ?? []) {
      if (!byPid.has(pid))
        byPid.set(pid, { pid, memoryBytes: countOrNull(memoryBytes), type, migInstanceId, utilizationPercent: null });
    }
  }
  return [...byPid.values()];
}

export function occupancyOf(answer: NvmlTenants): Pick<GpuReport, "tenants" | "migInstances"> {
  const instances = answer.instances?.slice(0, limits.migInstancesPerGpu) ?? [];
  const migInstances: MigInstance[] = instances.map(({ index, uuid, name, memoryTotalBytes, memoryUsedBytes }) => ({
    id: textOrNull(uuid) ?? `MIG-${index}`,
    name: textOrNull(name),
    memoryTotalBytes: countOrNull(memoryTotalBytes),
    memoryUsedBytes: countOrNull(memoryUsedBytes),
  }));
  if (![answer, ...instances].some(({ compute, graphics }) => compute ?? graphics)) {
    return { tenants: null, migInstances };
  }
  const inInstances = instances.flatMap((lists, position) => tenantsIn(lists, migInstances[position]?.id ?? null));
  const placed = new Set(inInstances.map(({ pid }) => pid));
  const tenants = [...inInstances, ...tenantsIn(answer, null).filter(({ pid }) => !placed.has(pid))];
  return {
    tenants: tenants.sort((a, b) => (b.memoryBytes ?? 0) - (a.memoryBytes ?? 0) || a.pid - b.pid),
    migInstances,
  };
}
