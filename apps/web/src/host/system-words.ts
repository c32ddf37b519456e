import type { GpuProcess, HostFacts, InstalledKernel } from "@warpwatch/model";
import { joinKnown } from "../lib/fact-text";
import { counted } from "../lib/format";

/** "1 socket, 24 cores (8 performance + 16 efficiency), 32 threads" */
export function topologyText(facts: HostFacts): string | null {
  const { cpuSockets, cpuCores, cpuCount, cpuPerformanceCores: fast, cpuEfficiencyCores: frugal } = facts;
  const kinds = fast !== null && frugal !== null ? ` (${fast} performance + ${frugal} efficiency)` : "";
  return joinKnown([
    cpuSockets !== null && counted(cpuSockets, "socket"),
    cpuCores !== null && counted(cpuCores, "core") + kinds,
    cpuCount !== null && counted(cpuCount, "thread"),
  ]);
}

export function moduleText({ hasNvidiaModule, nvidiaModuleVersion }: InstalledKernel): string | null {
  if (hasNvidiaModule === null) return null;
  return hasNvidiaModule ? (nvidiaModuleVersion ?? "present") : "none";
}

/** As much of an id as `docker ps` shows. */
const SHORT_ID = 12;

/** The job, pod and container that a process runs in, outermost first. */
export function workloadsOf({ slurmJobId, pod, container }: GpuProcess): string[] {
  return [
    slurmJobId && `Slurm job ${slurmJobId}`,
    pod && `pod ${pod.name ? joinKnown([pod.namespace, pod.name], "/") : pod.uid}`,
    container &&
      `${container.runtime ?? "container"} ${container.id.replace(/^[\da-f]{64}$/, (id) => id.slice(0, SHORT_ID))}`,
  ].flatMap((text) => text || []);
}
