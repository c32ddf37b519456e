import type { GpuFacts } from "@warpwatch/model";
import { type Answer, cannotTell, finding, fine, shell } from "../answer";
import { bySubject, gpuCheck } from "../check";
import { isDataCentre, isLaptop } from "../kinds";
import { reason, whyNotLoaded } from "../load";
import { fineIfRead } from "../sight";
import type { GpuView, HostView } from "../view";
import { smi } from "../words";

const WINDOW_SECONDS = 20;
const FEWEST_SAMPLES = 3;
/** Tensor work takes a tenth off a healthy GPU's clock with no reason given. */
const LOW_SHARE = 0.85;
/** A desktop card's maximum is the end of its clock table, far above what it reaches. */
const DESKTOP_SHARE = 0.7;
const STEADY_MHZ = 30;
const OTHER_REASONS = Object.values(reason).reduce((all, bit) => all | bit);

const isBelow = (value: number | null, usual: number | null): boolean => value !== null && value < (usual ?? 0);

function applicationClocks(gpu: GpuView): Answer | null {
  const { applicationSmClockMhz: core, defaultApplicationSmClockMhz: usualCore } = gpu.health;
  const { applicationMemoryClockMhz: memory, defaultApplicationMemoryClockMhz: usualMemory } = gpu.health;
  if (!isBelow(core, usualCore) && !isBelow(memory, usualMemory)) return null;
  const held = [
    isBelow(core, usualCore) && `core ${core} MHz of ${usualCore} MHz`,
    isBelow(memory, usualMemory) && `memory ${memory} MHz of ${usualMemory} MHz`,
  ];
  return finding({
    summary: `Application clocks are below the default: ${held.filter(Boolean).join(", ")}`,
    evidence: {
      applicationSmClockMhz: core,
      defaultApplicationSmClockMhz: usualCore,
      applicationMemoryClockMhz: memory,
      defaultApplicationMemoryClockMhz: usualMemory,
    },
    fix: "Unless they are meant, reset the application clocks.",
    command: shell`${smi(gpu)} --reset-applications-clocks`,
  });
}

const topClockMhz = (gpu: GpuFacts): number | null =>
  gpu.maxSmClockMhz && gpu.maxSmClockMhz * (isDataCentre(gpu) ? 1 : DESKTOP_SHARE);

/** Whether one sample of a busy GPU could be part of a lock. */
export const mayBeLocked = (gpu: GpuFacts, megahertz: number, reasons: number): boolean =>
  (reasons & OTHER_REASONS) === 0 && megahertz < (topClockMhz(gpu) ?? 0) * LOW_SHARE;

function usualClockMhz(gpu: GpuView): number | null {
  const top = topClockMhz(gpu);
  const given = gpu.health.defaultApplicationSmClockMhz;
  return top && given ? Math.min(top, given) : (top ?? given);
}

/** NVML does not report a lock. It shows as a busy GPU at one low clock, for no reason that the driver gives. */
function lockedClock(gpu: GpuView, host: HostView): Answer {
  // Their firmware chooses the clocks, by battery and power mode.
  if (gpu.integrated || isLaptop(gpu, host)) return fine;
  const usual = usualClockMhz(gpu);
  if (!usual) return cannotTell("no maximum clock reported");
  const isHigh = (megahertz: number | null | undefined): boolean => (megahertz ?? 0) >= usual * LOW_SHARE;
  if (isHigh(gpu.recent("smClockMhz", 1)[0])) return fine;
  const doubt = whyNotLoaded(gpu, WINDOW_SECONDS);
  if (doubt !== null) return cannotTell(doubt);
  const clocks = gpu.recent("smClockMhz", WINDOW_SECONDS).filter((megahertz) => megahertz !== null);
  if (clocks.some(isHigh)) return fine;
  if (gpu.recent("throttleReasons", WINDOW_SECONDS).some((flags) => flags === null || flags & OTHER_REASONS)) {
    return cannotTell("power or heat sets its clock now, which would hide a lock");
  }
  if (clocks.length < FEWEST_SAMPLES)
    return cannotTell("its clock is low, but too few samples show it to infer a lock");
  const smClockMhz = Math.max(...clocks);
  if (smClockMhz - Math.min(...clocks) > STEADY_MHZ) return cannotTell("its clock is low, but not steady");
  return finding({
    summary: `The core clock seems locked: a steady ${smClockMhz} MHz under load, with no power or heat limit`,
    evidence: { roughlyMhz: Math.round(smClockMhz / 100) * 100, maxSmClockMhz: gpu.maxSmClockMhz },
    readings: { smClockMhz },
    fix: "A benchmark or profiler may have left it so. Unless it is meant, unlock it.",
    command: shell`${smi(gpu)} --reset-gpu-clocks`,
  });
}

export const clocksHeld = gpuCheck({
  id: "clocks-held",
  title: "Clocks held down",
  group: "Hardware",
  severity: "warning",
  vendor: "nvidia",
  finds: "Application clocks below the default, and locked clocks, which are inferred under sustained load.",
  quietFor: "Low clocks at idle, or under the power cap.",
  impact: "Work runs slower in step with the clock.",
  holdSeconds: 60,
  holdsBack: ["probe-slow"],
  judge(gpu, host) {
    const application = applicationClocks(gpu);
    return bySubject(application ? { application } : { application: fineIfRead(gpu), locked: lockedClock(gpu, host) });
  },
});
