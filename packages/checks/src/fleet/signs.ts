import { mayBeLocked } from "../hardware/clocks-held";
import { slowerThan } from "../hardware/pcie-degraded";
import { isBusy, reason } from "../load";
import type { GpuMetricName, HostInput } from "../view";

const SLOWDOWNS = reason.hardware | reason.thermalSoftware | reason.thermalHardware | reason.powerBrake;

/**
 * Whether any GPU's latest sample hints at a fault that shows only in samples: a slowdown, a locked clock or a slow
 * link. Far cheaper than the checks that follow it up.
 */
export function showsSign({ facts, status, recent }: HostInput): boolean {
  return facts.gpus.some((gpu, position) => {
    const ofGpu = recent(gpu.id);
    const latest = (metric: GpuMetricName): number => ofGpu(metric, 1)[0] ?? 0;
    const reasons = latest("throttleReasons");
    if (reasons & SLOWDOWNS) return true;
    if (!isBusy(latest("utilizationPercent"))) return false;
    const pcieLink = status.gpus[position]?.pcieLink ?? null;
    const { pcieCard, pcieSlot } = gpu;
    return slowerThan({ pcieLink, pcieCard, pcieSlot }) !== null || mayBeLocked(gpu, latest("smClockMhz"), reasons);
  });
}
