import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import {
  type Conditions,
  defaultBurnSeconds,
  type GpuFacts,
  type GpuMetricName,
  medianOf,
  type PcieLink,
} from "@warpwatch/model";
import type { ProbeJob } from "../job";
import type { Sample } from "../probe";
import type { SamplingOrder, SensorReport } from "./thread";

const SHORTEST_PAUSE_SECONDS = 0.02;
const SAMPLES_OF_A_BURN = 2000;

const lanesTimesGeneration = ({ generation, width }: PcieLink): number => 2 ** (generation ?? 0) * (width ?? 1);

export function conditionsOf(gpu: GpuFacts, reports: SensorReport[]): Conditions {
  const over = (metric: GpuMetricName, combine: (values: number[]) => number): number | null => {
    const values = reports.flatMap(({ sample }) => sample?.[metric] ?? []);
    return values.length > 0 ? combine(values) : null;
  };
  // A link speeds up only once there is traffic, so its best is what the probe had.
  const links = reports
    .flatMap(({ link }) => link ?? [])
    .sort((a, b) => lanesTimesGeneration(b) - lanesTimesGeneration(a));
  return {
    driverVersion: reports[0]?.driverVersion ?? null,
    smClockMhz: over("smClockMhz", medianOf),
    maxSmClockMhz: gpu.maxSmClockMhz,
    memoryClockMhz: over("memoryClockMhz", medianOf),
    powerWatts: over("powerWatts", medianOf),
    powerLimitWatts: gpu.powerLimitWatts,
    defaultPowerLimitWatts: gpu.defaultPowerLimitWatts,
    temperatureCelsius: over("temperatureCelsius", (values) => values.reduce((a, b) => Math.max(a, b))),
    throttleReasons: over("throttleReasons", (values) => values.reduce((a, b) => (a | b) >>> 0)),
    pcieLink: links[0] ?? null,
    pcieCard: gpu.pcieCard,
  };
}

/** Has another thread read the sensors of a job's GPUs while they are loaded. */
export class Monitor {
  private readonly load = new Int32Array(new SharedArrayBuffer(4));
  private readonly channel = new MessageChannel();
  private readonly reports: SensorReport[] = [];

  /** `script` calls `sampleUnderLoad` when it is a worker. */
  constructor({ gpus, probe, suite, durationSeconds }: ProbeJob, root: string, script: string) {
    if (gpus.length === 0) return;
    const burnSeconds = probe === "burn" ? (durationSeconds ?? defaultBurnSeconds[suite]) : 0;
    const pauseSeconds = Math.max(SHORTEST_PAUSE_SECONDS, burnSeconds / SAMPLES_OF_A_BURN);
    const port = this.channel.port2;
    const workerData: SamplingOrder = { gpus, root, pauseSeconds, load: this.load, port };
    // Without sensors the conditions are unknown, and the measurements still stand.
    new Worker(script, { workerData, transferList: [port] }).on("error", () => {});
  }

  underLoad<Answer>(act: () => Answer): Answer {
    Atomics.add(this.load, 0, 1);
    Atomics.notify(this.load, 0);
    try {
      return act();
    } finally {
      Atomics.sub(this.load, 0, 1);
    }
  }

  reportsOf(id: string): SensorReport[] {
    const { port1 } = this.channel;
    for (let next = receiveMessageOnPort(port1); next; next = receiveMessageOnPort(port1))
      this.reports.push(next.message);
    return this.reports.filter(({ gpuId }) => gpuId === id);
  }

  samplesOf(id: string): Sample[] {
    return this.reportsOf(id).flatMap(({ sample }) => sample ?? []);
  }
}
