import { isDeepStrictEqual } from "node:util";
import {
  type Facts,
  fromRow,
  type GpuFacts,
  type GpuMetrics,
  gpuMetrics,
  type HostFacts,
  hostMetrics,
  limits,
  type Metric,
  type Source,
  type Status,
  toRow,
} from "@warpwatch/model";
import { type Collection, confine, type GpuCollector, type GpuReport } from "./collector";
import { HostCollector } from "./host";
import { ProcessNames } from "./processes/names";
import type { HostSampler, Observation } from "./sampler";
import { fitStatus, processesPerGpu } from "./status";
import { Chore, type Rhythm, type Tick } from "./timing";

const GPU_MILLISECONDS = 650;
const NAMING_MILLISECONDS = 150;

export interface ObserverOptions {
  root: string;
  rhythm: Rhythm;
  now: () => number;
  collectors: GpuCollector[];
}

/** Drops what is out of range, and rounds the rest as it will be stored. */
function catalogued<Name extends string>(
  metrics: readonly Metric<Name>[],
  readings: Partial<Record<Name, number | null>>,
): Record<Name, number | null> {
  return fromRow(metrics, toRow(metrics, readings));
}

const keepIfSame = <T>(old: T | undefined, fresh: T): T => (old && isDeepStrictEqual(old, fresh) ? old : fresh);

/** Joins the host, the collectors' GPUs and their processes' names into one observation. */
export class Observer implements HostSampler {
  private readonly host: HostCollector;
  private readonly names: ProcessNames;
  private readonly confined: { name: string; collect(tick: Tick): Promise<Collection> }[];
  private readonly hostFactsChore: Chore;
  private hostFacts: HostFacts;
  private facts?: Facts;
  private status?: Status;
  /** What `status` was made from. */
  private statusInputs?: unknown;

  constructor(private readonly options: ObserverOptions) {
    this.host = new HostCollector(options.root);
    this.names = new ProcessNames(options.root, options.rhythm);
    this.confined = options.collectors.map((collector) => ({ name: collector.name, collect: confine(collector) }));
    this.hostFacts = this.host.facts();
    this.hostFactsChore = new Chore(options.rhythm.factSeconds);
    this.hostFactsChore.done(options.now());
  }

  async observe(): Promise<Observation> {
    const now = this.options.now();
    const tick = { now, deadline: performance.now() + GPU_MILLISECONDS };
    const host = catalogued(hostMetrics, this.host.sample());
    if (this.hostFactsChore.claim(now)) this.hostFacts = this.host.facts();

    const collections = await Promise.all(
      this.confined.map(async ({ name, collect }) => ({ name, ...(await collect(tick)) })),
    );
    const reports = collections.flatMap(({ gpus }) => gpus).slice(0, limits.gpusPerHost);
    const sources = collections.map(({ name, source }) => ({ name, ...source }));
    this.facts = keepIfSame(this.facts, {
      host: Object.assign({}, this.hostFacts, ...collections.map(({ hostFacts }) => hostFacts)),
      gpus: reports.map(({ facts }) => this.withSharedMemory(facts)),
    });
    this.status = await this.statusOf(sources, reports, { now, deadline: performance.now() + NAMING_MILLISECONDS });

    const gpus = reports.map(({ facts, readings }): GpuMetrics | null => {
      if (!readings) return null;
      const metrics = catalogued(gpuMetrics, readings);
      if (facts.memoryShared) metrics.memoryUsedBytes = host.hostMemoryUsedBytes;
      return metrics;
    });
    return { facts: this.facts, status: this.status, sample: { host, gpus } };
  }

  needsNewProcess(): boolean {
    return this.options.collectors.some((collector) => collector.needsNewProcess?.());
  }

  isStuck(): boolean {
    return this.options.collectors.some((collector) => collector.isStuck?.());
  }

  isWaiting(): boolean {
    return this.options.collectors.some((collector) => collector.isWaiting?.());
  }

  close(): void {
    for (const collector of this.options.collectors) collector.close?.();
    this.names.close();
  }

  private withSharedMemory(facts: GpuFacts): GpuFacts {
    return facts.memoryShared ? { ...facts, memoryTotalBytes: this.hostFacts.memoryTotalBytes } : facts;
  }

  private async statusOf(sources: Source[], reports: GpuReport[], tick: Tick): Promise<Status> {
    const gpus = reports.map(({ facts, state, tenants, migInstances }) => ({
      id: facts.id,
      state,
      tenants,
      migInstances,
    }));
    const changed = !isDeepStrictEqual(this.statusInputs, { sources, gpus });
    this.statusInputs = { sources, gpus };
    const rows = processesPerGpu(gpus.length);
    if (changed) this.names.watch(gpus.flatMap(({ tenants }) => tenants?.slice(0, rows).map(({ pid }) => pid) ?? []));
    const renamed = await this.names.refresh(tick);
    if (this.status && !changed && !renamed) return this.status;

    const named = gpus.map(({ tenants, ...gpu }) => ({
      ...gpu,
      processes: tenants?.slice(0, rows).map(({ pid, ...rest }) => ({ pid, ...this.names.of(pid), ...rest })) ?? [],
      processCount: tenants?.length ?? null,
    }));
    return keepIfSame(this.status, fitStatus({ sources, gpus: named }));
  }
}
