import { fromRow, type GpuMetrics, gpuMetrics } from "@warpwatch/model";
import type { Load } from "./jobs";
import type { GpuModel } from "./models";
import { chance, wander } from "./noise";

const MIB = 2 ** 20;
const IDLE_CLOCK_MHZ = 345;
const CLOCK_STEP_MHZ = 15;
const THROTTLE = { none: 0, idle: 0x1, powerCap: 0x4 };
const NOT_REPORTED = fromRow(gpuMetrics, []);

export interface GpuMoment {
  model: GpuModel;
  /** Seeds this GPU's quirks. */
  key: number;
  second: number;
  load: Load;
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

function nvidiaReadingsOf({ model, key, second, load, memoryUsedBytes, mig }: GpuMoment): GpuMetrics {
  const isIdle = load.power === 0;
  const isCapped = load.power > 0.85;
  const celsius = 33 + 6 * chance(key, 0) + (model.fan ? 38 : 27) * load.heat + wander(key, second, 240);
  const capped = Math.round((model.smClockMhz * (1 - 2 * (load.power - 0.85))) / CLOCK_STEP_MHZ) * CLOCK_STEP_MHZ;
  const activity = (share: number): number | null => (model.gpm ? 100 * share : null);
  // MIG hides a GPU's utilisation.
  const busy = (share: number): number | null => (mig ? null : 100 * share);
  const traffic = (mebibytes: number): number | null => (model.sharedMemory ? null : mebibytes * MIB);
  return {
    utilizationPercent: busy(load.utilization),
    engineActivePercent: activity(load.utilization),
    smActivePercent: activity(load.sm),
    smOccupancyPercent: activity(0.148 * load.sm),
    tensorActivePercent: activity(load.tensor),
    memoryBandwidthPercent: activity(load.bandwidth),
    memoryUsedBytes,
    powerWatts: model.idleWatts + (model.limitWatts - model.idleWatts) * load.power + 0.3 * wander(key, second, 9),
    temperatureCelsius: celsius,
    memoryTemperatureCelsius: model.hbm ? celsius + 2 + 12 * load.bandwidth : null,
    fanPercent: model.fan ? 30 + 48 * load.heat : null,
    smClockMhz: isIdle ? IDLE_CLOCK_MHZ : isCapped ? capped : model.smClockMhz,
    memoryClockMhz: model.sharedMemory ? null : model.memoryClockMhz,
    throttleReasons: isIdle ? THROTTLE.idle : isCapped ? THROTTLE.powerCap : THROTTLE.none,
    pcieRxBytesPerSecond: traffic(load.pcieInMebibytes),
    pcieTxBytesPerSecond: traffic(load.pcieOutMebibytes),
    nvlinkBytesPerSecond: null,
    encoderPercent: busy(0),
    decoderPercent: busy(0),
    memoryBusyPercent: busy(Math.min(1, 1.3 * load.bandwidth)),
    verdictFlags: null,
  };
}
