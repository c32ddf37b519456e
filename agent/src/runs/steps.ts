// What an order comes to on this host, and what may not be run of it.
import {
  type Facts,
  type GpuFacts,
  type GpuStatus,
  limits,
  NOT_ALLOWED,
  needsAllowance,
  type Order,
  probeCatalogue,
  probeRequestProblem,
  probesOf,
  unattendedMemoryShare,
} from "@warpwatch/model";
import { obstacleTo, type ProbeJob, planJobs, whyExclusive } from "../probes";
import type { ProbePolicy } from "./policy";

/** One probe on one GPU, or on all of them together. */
export interface Step extends Pick<ProbeJob, "probe" | "backend"> {
  gpuIds: string[];
}

/** For a device that does not say how much it has. */
const MODEST_BYTES = 256 * 2 ** 20;

/** The hub has checked it too, but this host does not rely on that. */
export function orderProblem(order: Order, { gpus }: Facts): string | null {
  const { work, gpuIds } = order;
  if (typeof work?.suite !== "string" || work.probes?.length === 0) return "The order names no work.";
  const choices = [work.share, order.allowHeavy, order.hasTurn, order.isOverdue];
  if (!choices.every((choice) => typeof choice === "boolean")) return "The order's choices must be true or false.";
  if (gpuIds !== null && !(Array.isArray(gpuIds) && gpuIds.length > 0 && gpuIds.length <= limits.gpusPerHost)) {
    return `The order must name from 1 to ${limits.gpusPerHost} GPUs, or leave the choice open.`;
  }
  if (gpuIds?.some((id) => typeof id !== "string")) return "The order must name GPUs by their ids.";
  const missing = gpuIds?.filter((id) => !gpus.some((gpu) => gpu.id === id)) ?? [];
  return probeRequestProblem(work) ?? (missing.length > 0 ? `This host no longer has ${missing.join(", ")}.` : null);
}

function applies({ probe, backend, gpus }: ProbeJob): boolean {
  if (backend === "cpu") return true;
  return probeCatalogue[probe].backends.includes(backend) && (probe !== "peer" || gpus.length > 1);
}

/** A suite leaves out the probes that cannot apply. One that was named is kept, and will say why it is skipped. */
export function planSteps({ work }: Order, gpus: GpuFacts[]): Step[] {
  return planJobs({ ...work, probes: probesOf(work) }, gpus)
    .filter((job) => work.probes !== null || applies(job))
    .map(({ probe, backend, gpus: own }) => ({ probe, backend, gpuIds: own.map(({ id }) => id) }));
}

/** Why a step will not be run, on any GPU. */
export function whyForbidden({ probe, backend, gpuIds }: Step, order: Order, { mode }: ProbePolicy): string | null {
  const { work } = order;
  if (mode === "off") return "This host's own configuration forbids probes.";
  if (mode === "light" && (work.share || needsAllowance(probe, work))) {
    return "This host's own configuration forbids a burn, a full memtest and sharing.";
  }
  if (needsAllowance(probe, work) && !order.allowHeavy) return NOT_ALLOWED;
  // A host whose driver is broken may list no GPU, and must not pass on its CPU.
  const standsIn = gpuIds.length === 0 && backend === "opencl";
  return standsIn && work.backend !== "opencl" ? "This host has no GPU. Choose OpenCL to probe its CPU device." : null;
}

/** Why one GPU cannot take part in a job. */
export function whyUnfit(job: ProbeJob, gpu: GpuFacts, status: GpuStatus | undefined): string | null {
  if (!status || status.state === "lost") return "The GPU is lost.";
  if (status.state === "hung") return "The GPU does not answer.";
  return whyExclusive(status) ?? obstacleTo({ ...job, gpus: [gpu] });
}

export function memoryCapOf(job: ProbeJob, order: Order, { mode }: ProbePolicy, { host }: Facts): number | null {
  // Beside someone's job even a heavy probe leaves the memory to that job.
  const mayTakeAll = order.allowHeavy && mode === "on" && !order.work.share;
  if (mayTakeAll && probeCatalogue[job.probe].heavy !== "never") return null;
  const totals = (job.gpus.length > 0 ? job.gpus : [host]).map(({ memoryTotalBytes }) => memoryTotalBytes);
  return Math.min(...totals.map((total) => (total ? Math.floor(total * unattendedMemoryShare) : MODEST_BYTES)));
}
