import { type Assessment, type Finding, worstShortfall } from "@warpwatch/model";
import { type CheckInfo, shell, toFinding } from "../answer";
import type { Figures } from "./reference";

export const probeFailed: CheckInfo = {
  id: "probe-failed",
  title: "Probe failed",
  group: "Fleet",
  severity: "critical",
  finds: "A probe that gave a wrong result, crashed or hung, until it passes a test that is at least as thorough.",
  quietFor: "A run that shared the GPU.",
  impact: "Jobs on this GPU may crash, or give wrong results without any error.",
  holdSeconds: 0,
};

export const probeSlow: CheckInfo = {
  id: "probe-slow",
  title: "Probe slow",
  group: "Fleet",
  severity: "warning",
  finds: "A GPU whose latest result is well under that of like GPUs, or its own history.",
  quietFor: "A run that shared the GPU.",
  impact: "Work takes longer here, and a job that spans several GPUs waits for the slowest.",
  // The rest of a run's results may yet move the median.
  holdSeconds: 15,
};

/** A stored result of one GPU. */
export interface GpuResult extends Figures {
  id: string;
  runId: string;
  gpuId: string;
  backend: string;
  suite: string;
}

const again = ({ probe, gpuId, backend, suite }: GpuResult): ReturnType<typeof shell> =>
  shell`warpwatch probe ${probe} --gpu ${gpuId} --backend ${backend} --suite ${suite}`;

export const subjectOf = ({ probe, backend }: GpuResult): string => `${probe}/${backend}`;

export function failureFinding(result: GpuResult): Finding {
  const { id, runId, probe, backend, reason, gpuId } = result;
  return toFinding(probeFailed, {
    gpuId,
    subject: subjectOf(result),
    summary: `The ${probe} probe failed: ${reason ?? "it gave no reason"}`,
    evidence: { probe, backend, runId, resultId: id },
    fix: "Drain the GPU and repeat the probe on its host. If it fails again after a reset, have the card replaced. This alert ends when it passes through the hub, in this suite or a longer one, and in full if it failed in full.",
    command: again(result),
  });
}

export function slownessFinding(result: GpuResult, { summary, causes, measurements }: Assessment): Finding | null {
  const shortfall = worstShortfall(measurements);
  if (!shortfall) return null;
  const { probe, backend, runId, gpuId } = result;
  const { value = null, unit = null } = result.measurements.find(({ name }) => name === shortfall.name) ?? {};
  const cause = causes.map(({ text }) => text).join(" ") || "Nothing that was seen during the probe explains it.";
  return toFinding(probeSlow, {
    gpuId,
    subject: subjectOf(result),
    summary: `In the ${probe} probe, ${summary}`,
    evidence: { probe, backend, causes: causes.map(({ cause }) => cause) },
    readings: { measurement: shortfall.name, value, median: shortfall.comparison.median, unit, runId },
    fix: `${cause} Try the probe on the host after each change. A run through the hub that is in line ends this alert.`,
    command: again(result),
  });
}
