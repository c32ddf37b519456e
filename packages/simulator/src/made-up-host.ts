import { createHash } from "node:crypto";
import type { Observation, Sample } from "@warpwatch/agent/reporter";
import {
  type Facts,
  type GpuProcess,
  type GpuStatus,
  type Status,
  unknownGpuFacts,
  unknownHostFacts,
  unknownProcess,
} from "@warpwatch/model";
import type { HostPlan } from "./fleet";
import { type Job, jobAt, loadAt, memoryShareAt } from "./jobs";
import { jitter, mix, wander } from "./noise";
import { readingsOf } from "./readings";

const GIB = 2 ** 30;
const MIG_INSTANCES = 2;

/** Ids come from the name alone, so that a second run, with any seed, is the same fleet. */
function uuidOf(...parts: (string | number)[]): string {
  const hex = createHash("sha256")
    .update(["simulated", ...parts].join("/"))
    .digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** A host whose every second is a function of the seed and that second. */
export class MadeUpHost {
  readonly facts: Facts;
  readonly hardwareId: string;
  private readonly key: number;
  private readonly cpuCount: number;
  private readonly memoryBytes: number;
  private status: { of: string; status: Status } | null = null;

  constructor(
    readonly plan: HostPlan,
    seed: number,
    /** When the plan's lost GPU, if it has one, fell off the bus. */
    private readonly lostSince: number,
  ) {
    this.hardwareId = uuidOf(plan.name);
    this.key = mix(seed, Number.parseInt(this.hardwareId.slice(0, 8), 16));
    this.cpuCount = plan.model.sharedMemory ? 20 : 16 * Math.max(1, plan.gpus);
    this.memoryBytes = plan.model.sharedMemory ? plan.model.memoryBytes : (plan.gpus > 2 ? 128 * plan.gpus : 128) * GIB;
    this.facts = this.describe();
  }

  observe(second: number): Observation {
    const jobs = this.jobsAt(second);
    const of = jobs.map((job, index) => (this.isLost(index, second) ? "lost" : job?.key)).join();
    if (this.status?.of !== of) this.status = { of, status: this.statusOf(jobs, second) };
    return { facts: this.facts, status: this.status.status, sample: this.sampleAt(second, jobs) };
  }

  sampleAt(second: number, jobs: (Job | null)[] = this.jobsAt(second)): Sample {
    const { model } = this.plan;
    const busyShare = jobs.filter((job) => job && job.kind !== "held").length / Math.max(1, jobs.length);
    const gpus = jobs.map((job, index) => {
      if (this.isLost(index, second)) return null;
      const key = mix(this.key, index + 1);
      const share = (job ? memoryShareAt(job, second) : 0) * (model.sharedMemory ? 0.9 : 1);
      const memoryUsedBytes = share * model.memoryBytes + (model.sharedMemory ? 4 * GIB : 0);
      return readingsOf({
        model,
        key,
        second,
        load: loadAt(job, key, second),
        memoryUsedBytes,
        mig: this.hasMig(index),
      });
    });
    const cpuShare = 0.012 + busyShare * (0.3 + 0.06 * wander(this.key, second, 45));
    const sharedBytes = model.sharedMemory ? gpus[0]?.memoryUsedBytes : null;
    const host = {
      cpuPercent: 100 * cpuShare * (1 + 0.08 * jitter(this.key, second)),
      hostMemoryUsedBytes: sharedBytes ?? this.memoryBytes * (0.03 + 0.35 * busyShare),
      loadAverage: cpuShare * this.cpuCount,
    };
    return { host, gpus };
  }

  private jobsAt(second: number): (Job | null)[] {
    const { gpusPerJob, work } = this.plan;
    return this.facts.gpus.map((_, index) => jobAt(mix(this.key, -1 - Math.floor(index / gpusPerJob)), work, second));
  }

  private isLost(index: number, second: number): boolean {
    return this.plan.fault === "lost-gpu" && index === this.plan.gpus - 1 && second >= this.lostSince;
  }

  private hasMig(index: number): boolean {
    return index === 0 && this.plan.mig === true;
  }

  private statusOf(jobs: (Job | null)[], second: number): Status {
    const gpus = this.facts.gpus.map(({ id }, index): GpuStatus => {
      if (this.isLost(index, second))
        return {
          id,
          state: "lost",
          processes: [],
          processCount: null,
          migInstances: [],
          processesHidden: null,
          pcieLink: null,
        };
      const job = jobs[index];
      const { memoryBytes } = this.plan.model;
      const slots = this.hasMig(index) ? MIG_INSTANCES : 1;
      const usedBytes = Math.round(((job?.memoryShare ?? 0) * memoryBytes) / slots);
      const migInstances = Array.from({ length: this.hasMig(index) ? slots : 0 }, (_, slot) => ({
        id: `MIG-${uuidOf(id, slot)}`,
        name: "3g.40gb",
        memoryTotalBytes: memoryBytes / slots,
        memoryUsedBytes: usedBytes,
      }));
      const processes = Array.from(
        { length: job ? slots : 0 },
        (_, slot): GpuProcess => ({
          ...unknownProcess,
          pid: 2000 + (((job?.key ?? 0) >>> 0) % 900_000) + index + slot,
          user: job?.user ?? null,
          command: job?.command ?? null,
          memoryBytes: usedBytes,
          type: "compute",
          migInstanceId: migInstances[slot]?.id ?? null,
        }),
      );
      return {
        id,
        state: "ok",
        processes,
        processCount: processes.length,
        migInstances,
        processesHidden: null,
        pcieLink: null,
      };
    });
    return { sources: [{ name: "nvml", state: "ok", detail: null }], gpus };
  }

  private describe(): Facts {
    const { name, model, gpus } = this.plan;
    return {
      opencl: null,
      binaries: null,
      host: {
        ...unknownHostFacts,
        hostname: name,
        os: "Simulated Linux",
        kernel: "6.8.0",
        architecture: model.sharedMemory ? "aarch64" : "x86_64",
        cpuModel: "Simulated CPU",
        cpuCount: this.cpuCount,
        memoryTotalBytes: this.memoryBytes,
        driverVersion: "580.95.05",
        cudaVersion: "13.0",
      },
      gpus: Array.from({ length: gpus }, (_, index) => ({
        ...unknownGpuFacts,
        id: `GPU-${uuidOf(name, index)}`,
        vendor: "nvidia",
        name: model.name,
        index,
        pciAddress: `0000:${(0x18 + index).toString(16)}:00.0`,
        serialNumber: model.fan ? null : `SIM${uuidOf(name, index).slice(-10).toUpperCase()}`,
        computeCapability: model.computeCapability,
        cores: model.cores,
        memoryTotalBytes: model.memoryBytes,
        memoryShared: model.sharedMemory ?? false,
        powerLimitWatts: model.sharedMemory ? null : model.limitWatts,
        migEnabled: model.hbm ? this.hasMig(index) : null,
      })),
    };
  }
}
