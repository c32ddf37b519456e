import type { Observation, Sample } from "@warpwatch/agent/reporter";
import {
  type Facts,
  type GpuFacts,
  type GpuProcess,
  type GpuStatus,
  gpuMetrics,
  hostMetrics,
  type Source,
  type Status,
  toRow,
} from "@warpwatch/model";
import { binariesOf, withMappings } from "./binaries";
import type { HostPlan } from "./fleet";
import { gpuFactsOf, gpuModelsOf, hasMig, powerShareOf } from "./gpu-facts";
import { gpuHealthOf, hostHealthOf } from "./health";
import { cpuCountOf, hostFactsOf, memoryBytesOf } from "./host-facts";
import { uuidOf } from "./ids";
import { desktopLoadAt, type Job, jobAt, loadAt, memoryShareAt, processLoadAt, ROUND_SECONDS } from "./jobs";
import type { GpuModel } from "./models";
import { chance, jitter, mix, wander } from "./noise";
import { openclOf } from "./opencl";
import { type PastChange, pastOf } from "./past";
import { desktopProcess, processOf } from "./processes";
import { readingsOf } from "./readings";

const GIB = 2 ** 30;
const MIG_INSTANCES = 2;
const NARROW_LANES = 4;

function describe(plan: HostPlan): Facts {
  const host = hostFactsOf(plan);
  const gpus = gpuModelsOf(plan).map((model, index) => gpuFactsOf(plan, model, index));
  if (plan.isPlain) return { host, gpus, opencl: null, binaries: null };
  return { host, gpus, opencl: openclOf(plan, host, gpus), binaries: binariesOf(plan, { host, gpus }) };
}

/** A host whose every second is a function of the seed and that second. */
export class MadeUpHost {
  readonly facts: Facts;
  readonly hardwareId: string;
  private readonly key: number;
  private readonly models: GpuModel[];
  private readonly memoryBytes: number;
  private described: { round: number; of: string; loads: string; facts: Facts; status: Status } | null = null;

  constructor(
    readonly plan: HostPlan,
    private readonly seed: number,
    /** When the plan's lost GPU, if it has one, fell off the bus. */
    private readonly lostSince: number,
  ) {
    this.hardwareId = uuidOf(plan.name);
    this.key = mix(seed, Number.parseInt(this.hardwareId.slice(0, 8), 16));
    this.models = gpuModelsOf(plan).map((model, index) => ({
      ...model,
      limitWatts: model.limitWatts * powerShareOf(plan, index),
    }));
    this.memoryBytes = memoryBytesOf(plan);
    this.facts = describe(plan);
  }

  /** The same host, to be observed at other times without disturbing this one. */
  twin(): MadeUpHost {
    return new MadeUpHost(this.plan, this.seed, this.lostSince);
  }

  past(): PastChange[] {
    return pastOf(this.plan, this.facts, chance(this.key, 0));
  }

  observe(second: number): Observation {
    const jobs = this.jobsAt(second);
    const of = jobs.map((job, index) => (this.isLost(index, second) ? "lost" : job?.key)).join();
    const round = this.roundOf(second);
    if (this.described?.of !== of || this.described.round !== round) {
      const earlier = this.described?.of === of ? this.described : null;
      const loads = jobs.map((job) => job && processLoadAt(job, round));
      // As with a real agent, the same objects say that nothing needs sending.
      const status = earlier?.loads === `${loads}` ? earlier.status : this.statusOf(jobs, loads, second);
      const facts = earlier?.facts ?? withMappings(this.facts, status);
      this.described = { round, of, loads: `${loads}`, facts, status };
    }
    return { facts: this.described.facts, status: this.described.status, sample: this.sampleAt(second, jobs) };
  }

  sampleAt(second: number, jobs: (Job | null)[] = this.jobsAt(second)): Sample {
    const { plan } = this;
    const round = this.roundOf(second);
    const busyShare = jobs.filter((job) => job && job.kind !== "held").length / Math.max(1, jobs.length);
    const gpus = this.models.map((model, index) => {
      if (this.isLost(index, second)) return null;
      const job = jobs[index] ?? null;
      const key = mix(this.key, index + 1);
      const share = (job ? memoryShareAt(job, second) : 0) * (model.sharedMemory ? 0.9 : 1);
      const memoryUsedBytes = share * model.memoryBytes + (model.sharedMemory ? 4 * GIB : 0);
      const load = index >= plan.gpus ? desktopLoadAt(key, second) : loadAt(job, key, second);
      const roundLoad = loadAt(job && round >= job.startedAt ? job : null, key, round);
      return readingsOf({ model, key, second, load, roundLoad, memoryUsedBytes, mig: hasMig(plan, index) });
    });
    const cpuShare = 0.012 + busyShare * (0.3 + 0.06 * wander(this.key, second, 45));
    const sharedBytes = this.models.at(-1)?.sharedMemory ? gpus.at(-1)?.memoryUsedBytes : null;
    const host = {
      cpuPercent: 100 * cpuShare * (1 + 0.08 * jitter(this.key, second)),
      hostMemoryUsedBytes: sharedBytes ?? this.memoryBytes * (0.03 + 0.35 * busyShare),
      loadAverage: cpuShare * cpuCountOf(plan),
    };
    const rows = { host: toRow(hostMetrics, host), gpus: gpus.map((gpu) => gpu && toRow(gpuMetrics, gpu)) };
    return { host, gpus, rows };
  }

  jobsAt(second: number): (Job | null)[] {
    const { gpus, gpusPerJob, work, steadyWork } = this.plan;
    return this.models.map((_, index) => {
      const group = Math.floor(index / gpusPerJob);
      const steady = steadyWork?.[group];
      return index < gpus ? jobAt(mix(this.key, -1 - group), steady ? [steady] : work, second) : null;
    });
  }

  /** The second of the last slow round. Each host has its own. */
  private roundOf(second: number): number {
    return second - ((second + (this.key >>> 0)) % ROUND_SECONDS);
  }

  private isLost(index: number, second: number): boolean {
    return this.plan.fault === "lost-gpu" && index === this.plan.gpus - 1 && second >= this.lostSince;
  }

  private statusOf(jobs: (Job | null)[], loads: (number | null)[], second: number): Status {
    const gpus = this.facts.gpus.map((gpu, index): GpuStatus => {
      const silent = {
        id: gpu.id,
        processes: [],
        processCount: null,
        migInstances: [],
        processesHidden: null,
        pcieLink: null,
        health: null,
      };
      if (this.isLost(index, second)) return { ...silent, state: "lost" };
      return {
        ...silent,
        state: "ok",
        health: gpuHealthOf(this.plan, gpu),
        ...this.useOf(gpu, index, jobs[index] ?? null, loads[index] ?? 0),
      };
    });
    const names = new Set(this.facts.gpus.map(({ vendor }) => (vendor === "nvidia" ? "nvml" : "drm")));
    const sources = [...names].map((name): Source => ({ name, state: "ok", detail: null }));
    return { sources, gpus, health: hostHealthOf(this.plan, this.facts, this.lostSince) };
  }

  private useOf(
    { id, memoryTotalBytes, pcieCard }: GpuFacts,
    index: number,
    job: Job | null,
    load: number,
  ): Partial<GpuStatus> {
    const { plan } = this;
    if (index >= plan.gpus) return { processes: [desktopProcess], processCount: 1 };
    const isSplit = hasMig(plan, index);
    const slots = isSplit ? MIG_INSTANCES : 1;
    const slotBytes = (memoryTotalBytes ?? 0) / slots;
    const usedBytes = Math.round((job?.memoryShare ?? 0) * slotBytes);
    const migInstances = Array.from({ length: isSplit ? slots : 0 }, (_, slot) => ({
      id: `MIG-${uuidOf(id, slot)}`,
      name: "3g.40gb",
      memoryTotalBytes: slotBytes,
      memoryUsedBytes: usedBytes,
    }));
    const processIn = (running: Job, slot: number): GpuProcess => ({
      ...processOf(plan, running, index + slot, load),
      ...(isSplit && { utilizationPercent: null, migInstanceId: migInstances[slot]?.id ?? null }),
      memoryBytes: usedBytes,
    });
    const processes = job ? Array.from({ length: slots }, (_, slot) => processIn(job, slot)) : [];
    const pcieLink = pcieCard && plan.narrowLink && index === 1 ? { ...pcieCard, width: NARROW_LANES } : pcieCard;
    return { processes, processCount: processes.length, migInstances, pcieLink };
  }
}
