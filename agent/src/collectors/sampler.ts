import type { Facts, GpuMetrics, HostMetrics, Row, Status } from "@warpwatch/model";
import type { HealthMemory, HealthOptions } from "./health";
import type { Rhythm, Soon } from "./timing";

export interface Sample {
  host: HostMetrics;
  /** In the order of the facts' GPUs. Null for one that gave no sample this second, whatever its state. */
  gpus: (GpuMetrics | null)[];
  /** The same as it is stored, from a sampler that has that at hand. */
  rows?: { host: Row; gpus: (Row | null)[] };
}

/** An error that NVIDIA's driver reported. Only the kernel log gives a pid and a message. */
export interface Xid {
  xid: number;
  gpuId: string | null;
  pciAddress: string | null;
  pid: number | null;
  message: string | null;
  uptimeSeconds: number;
}

export interface Observation {
  /** The same object until something in it changes. */
  facts: Facts;
  /** The same object until something in it changes. */
  status: Status;
  sample: Sample;
  /** New since the observation before. */
  xids?: Xid[];
}

/** A host, as the agent and `snapshot` see it. */
export interface Sampler {
  /** Call once a second. Never fails, and answers within the second whatever the driver does. */
  observe(): Soon<Observation>;
  /** True when only a new process can reach the driver again, since NVML cannot be reloaded safely. */
  needsNewProcess(): boolean;
  /** True while a thread is stuck in the driver. Replacing the process could then block on it. */
  isStuck(): boolean;
  close(): void;
}

export interface HostSampler extends Sampler {
  /** True while a driver or GPU has neither answered nor been given up on. */
  isWaiting(): boolean;
  /** True while a survey has yet to give its first answer. */
  isSurveying(): boolean;
  /** Sets how much longer the driver stays unloaded. False once it has been asked, when only a new process can let go. */
  releaseFor(seconds: number): boolean;
  /** For the next process of the agent. */
  healthMemory(): HealthMemory | undefined;
}

/** What the drivers last said, which stands until they can be asked again. */
export interface KnownDrivers {
  nvidia: Pick<Facts["host"], "driverVersion" | "cudaVersion">;
  opencl: Facts["opencl"];
}

export interface SamplerOptions extends Pick<HealthOptions, "exemptChecks" | "healthMemory" | "ownHealth"> {
  /** Stands in for `/`. */
  root: string;
  /** Stable for this machine; names the GPUs that have no UUID. */
  machineKey: string;
  /** The GPUs last seen, which stay listed while the driver is released, failing or left asleep. */
  knownGpus?: Facts["gpus"];
  knownDrivers?: KnownDrivers;
  /** Files and folders to inspect, beside what GPU processes have mapped. Without it nothing is inspected. */
  binaries?: string[];
  /** Leaves out the surveys that say nothing of the GPUs themselves. */
  onlyGpus?: boolean;
  /** The driver stays unloaded for this long. */
  releaseSeconds?: number;
  /** Reports Xids from later than this many seconds after boot. Without it, none. */
  xidsAfterSeconds?: number;
  rhythm?: Partial<Rhythm>;
  /** Seconds on a clock that is never stepped. */
  now?: () => number;
}
