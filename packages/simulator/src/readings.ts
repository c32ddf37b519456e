import { fromRow, type GpuMetrics, gpuMetrics } from "@warpwatch/model";
import type { Load } from "./jobs";
import type { GpuModel } from "./models";
import { chance, jitter, mix, wander } from "./noise";

const MIB = 2 ** 20;
const IDLE_CLOCK_MHZ = 345;
const CLOCK_STEP_MHZ = 15;
const NVLINK_BYTES = 40e9;
const THROTTLE = { none: 0, idle: 0x1, powerCap: 0x4 };
const NOT_REPORTED = fromRow(gpuMetrics, []);

export interface GpuMoment {
  model: GpuModel;
  /** Seeds this GPU's quirks. */
  key: number;
  second: number;
  load: Load;
  /** The load at the last of the agent's slower rounds. */
  roundLoad: Load;
  memoryUsedBytes: number;
  mig: boolean;
}

/** What a GPU's driver would report, with null for what that model does not. */
export function readingsOf(moment: GpuMoment): GpuMetrics {
  const all = nvidiaReadingsOf(moment);
  if (!moment.model.vendor) return all;
  const {
    utilizationPercent,
    memoryUsedBytes,
    smClockMhz,
    powerWatts,
    temperatureCelsius,
    fanPercent,
    memoryClockMhz,
  } = all;
  const ofCard = moment.model.sharedMemory ? {} : { powerWatts, temperatureCelsius, fanPercent, memoryClockMhz };
  return { ...NOT_REPORTED, utilizationPercent, memoryUsedBytes, smClockMhz, ...ofCard };
}

/** Each sensor has noise of its own, as large as an H200's: metrics that moved as one would compress too well. */
function nvidiaReadingsOf({ model, key, second, load, roundLoad, memoryUsedBytes, mig }: GpuMoment): GpuMetrics {
  const moment = mix(key, second);
  const isIdle = load.power === 0;
  const isCapped = load.power > 0.85;
  const isClipped = chance(moment, 1) < load.burstiness / 2;
  const celsius = 33 + 6 * chance(key, 0) + (model.fan ? 38 : 27) * load.heat + wander(key, second, 240);
  const flicker = 0.2 + 0.4 * load.power;
  const cappedSteps = (2 * (load.power - 0.85) * model.smClockMhz) / CLOCK_STEP_MHZ + 2.5 + 2.5 * jitter(moment, 2);
  const stepsDown = isCapped ? Math.round(cappedSteps) : Number(isClipped);
  const watts = model.idleWatts + (model.limitWatts - model.idleWatts) * load.power;
  const activity = (share: number, sensor: number): number | null =>
    model.gpm ? percentOf(share + 0.0008 * Math.min(1, 4 * share) * jitter(moment, sensor)) : null;
  // MIG hides a GPU's utilisation.
  const busy = (share: number): number | null => (mig ? null : percentOf(share));
  // The driver's own queries are traffic too.
  const traffic = (mebibytes: number, sensor: number): number | null =>
    model.sharedMemory ? null : (mebibytes + chance(moment, sensor) * (isIdle ? 0.55 : 1)) * MIB;
  const memoryBusy = 1.3 * load.bandwidth * (1 + 0.03 * jitter(moment, 3));
  return {
    utilizationPercent: busy(load.utilization),
    engineActivePercent: model.gpm ? percentOf(roundLoad.utilization * (0.85 + 0.15 * roundLoad.sm)) : null,
    smActivePercent: activity(load.sm, 4),
    smOccupancyPercent: activity(0.48 * load.sm, 5),
    tensorActivePercent: activity(load.tensor, 6),
    memoryBandwidthPercent: activity(load.bandwidth, 7),
    memoryUsedBytes,
    powerWatts: watts + 0.3 * wander(key, second, 9) + 0.05 * jitter(moment, 8),
    temperatureCelsius: celsius + (flicker + 3 * load.burstiness) * jitter(moment, 9),
    memoryTemperatureCelsius: model.hbm
      ? celsius + 2 + 12 * load.bandwidth + (flicker + 0.5 * load.burstiness) * jitter(moment, 10)
      : null,
    fanPercent: model.fan ? 30 + 48 * load.heat : null,
    smClockMhz: isIdle ? IDLE_CLOCK_MHZ : model.smClockMhz - CLOCK_STEP_MHZ * stepsDown,
    memoryClockMhz: model.sharedMemory ? null : model.memoryClockMhz,
    throttleReasons: isIdle ? THROTTLE.idle : isCapped || isClipped ? THROTTLE.powerCap : THROTTLE.none,
    pcieRxBytesPerSecond: traffic(load.pcieInMebibytes, 11),
    pcieTxBytesPerSecond: traffic(load.pcieOutMebibytes, 12),
    nvlinkBytesPerSecond: model.chip?.nvlinks ? roundLoad.tensor * NVLINK_BYTES : null,
    encoderPercent: busy(0),
    decoderPercent: busy(0),
    memoryBusyPercent: busy(load.burstiness === 1 ? 0.4 * load.utilization : memoryBusy),
    verdictFlags: null,
  };
}

const percentOf = (share: number): number => 100 * Math.min(1, share);
