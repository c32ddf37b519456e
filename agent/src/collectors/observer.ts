import {
  type Facts,
  gpuMetrics,
  type HostFacts,
  type HostMetrics,
  hostMetrics,
  limits,
  type Status,
  toRow,
  unknownProcess,
} from "@warpwatch/model";
import { Inputs, keepIfSame } from "./changes";
import { type Collection, confine, type GpuCollector, type GpuReport, type Tenant } from "./collector";
import type { HealthMemory, HealthWatch } from "./health";
import { HostCollector } from "./host";
import { ProcessNames } from "./processes/names";
import type { HostSampler, Observation } from "./sampler";
import { fitStatus, processesPerGpu } from "./status";
import { StoredSample } from "./stored-sample";
import { type Survey, Surveys } from "./survey";
import { all, andThen, Chore, type Rhythm, type Soon, type Tick } from "./timing";

const GPU_MILLISECONDS = 650;
const NAMING_MILLISECONDS = 150;

export interface ObserverOptions {
  root: string;
  rhythm: Rhythm;
  now: () => number;
  collectors: GpuCollector[];
  surveys: Survey[];
  /** Without it, the status has no health but each GPU's own. */
  health?: HealthWatch;
}

const listedOn = ({ tenants }: GpuReport, gpuCount: number): Tenant[] =>
  tenants?.slice(0, processesPerGpu(gpuCount)) ?? [];

function sampleOf(host: HostMetrics, reports: GpuReport[]): StoredSample {
  const gpus = reports.map(({ facts, readings }) => {
    if (!readings) return null;
    return toRow(
      gpuMetrics,
      facts.memoryShared ? { ...readings, memoryUsedBytes: host.hostMemoryUsedBytes } : readings,
    );
  });
  return new StoredSample({ host: toRow(hostMetrics, host), gpus });
}

/** Joins the host, the collectors' GPUs and their processes' names into one observation. */
export class Observer implements HostSampler {
  private readonly host: HostCollector;
  private readonly names: ProcessNames;
  private readonly confined: ((tick: Tick) => Soon<Collection>)[];
  private readonly surveys: Surveys;
  private readonly hostFactsChore: Chore;
  private hostFacts: HostFacts;
  private facts?: Facts;
  private status?: Status;
  private readonly factsInputs = new Inputs();
  private readonly statusInputs = new Inputs();

  constructor(private readonly options: ObserverOptions) {
    this.host = new HostCollector(options.root);
    this.names = new ProcessNames(options.root);
    this.confined = options.collectors.map(confine);
    this.surveys = new Surveys(options.surveys, options.rhythm.surveySeconds);
    this.hostFacts = this.host.facts();
    this.hostFactsChore = new Chore(options.rhythm.factSeconds);
    this.hostFactsChore.done(options.now());
  }

  observe(): Soon<Observation> {
    const now = this.options.now();
    const tick = { now, deadline: performance.now() + GPU_MILLISECONDS };
    const host = this.host.sample();
    if (this.hostFactsChore.claim(now)) this.hostFacts = this.host.facts();

    return andThen(all(this.confined.map((collect) => collect(tick))), (collections) => {
      const reports: GpuReport[] = [];
      for (const { gpus } of collections) reports.push(...gpus);
      if (reports.length > limits.gpusPerHost) reports.length = limits.gpusPerHost;
      return andThen(this.statusOf(collections, reports, now), (status) => {
        this.facts = this.factsOf(collections, reports);
        this.status = status;
        const facts = this.surveys.complete(now, this.facts, status);
        const sample = sampleOf(host, reports);
        const { health } = this.options;
        if (!health) return { facts, status, sample };
        // Follows the sampler's clock, where that is not the real one.
        const wallSeconds = (Date.now() - performance.now()) / 1000 + now;
        const heard = collections.find((collection) => collection.xids)?.xids;
        const xids = health.watch({ now, wallSeconds, facts, status }, reports, heard);
        return { facts, status: health.complete(facts, status), sample, xids };
      });
    });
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

  isSurveying(): boolean {
    return this.options.surveys.some((survey) => survey.isWaiting()) || (this.options.health?.isWaiting() ?? false);
  }

  releaseFor(seconds: number): boolean {
    return this.options.collectors.every((collector) => collector.releaseFor?.(seconds) ?? true);
  }

  healthMemory(): HealthMemory | undefined {
    return this.options.health?.memory();
  }

  close(): void {
    for (const collector of this.options.collectors) collector.close?.();
    this.surveys.close();
    this.options.health?.close();
    this.names.close();
    this.host.close();
  }

  private factsOf(collections: Collection[], reports: GpuReport[]): Facts {
    const inputs: unknown[] = [this.hostFacts];
    for (const { hostFacts } of collections) inputs.push(hostFacts);
    for (const { facts } of reports) inputs.push(facts);
    if (!this.factsInputs.differ(inputs) && this.facts) return this.facts;
    const { memoryTotalBytes } = this.hostFacts;
    return keepIfSame(this.facts, {
      host: Object.assign({}, this.hostFacts, ...collections.map(({ hostFacts }) => hostFacts)),
      gpus: reports.map(({ facts: gpu }) => (gpu.memoryShared ? { ...gpu, memoryTotalBytes } : gpu)),
      opencl: null,
      binaries: null,
    });
  }

  private statusOf(collections: Collection[], reports: GpuReport[], now: number): Soon<Status> {
    const inputs: unknown[] = [];
    for (const { source } of collections) inputs.push(source.state, source.detail);
    for (const { facts, state, tenants, migInstances, processesHidden, pcieLink, health } of reports) {
      inputs.push(facts.id, state, tenants, migInstances, processesHidden, pcieLink, health);
    }
    const changed = this.statusInputs.differ(inputs);
    if (changed) {
      const pidsOf = (some: GpuReport[]): number[] =>
        some.flatMap((report) => listedOn(report, reports.length)).map(({ pid }) => pid);
      this.names.watch(pidsOf(reports), pidsOf(reports.filter(({ facts }) => facts.vendor !== "nvidia")));
    }
    return andThen(this.names.refresh({ now, deadline: performance.now() + NAMING_MILLISECONDS }), (renamed) =>
      this.status && !changed && !renamed ? this.status : this.describe(collections, reports),
    );
  }

  private describe(collections: Collection[], reports: GpuReport[]): Status {
    const sources = this.options.collectors.flatMap(({ name }, position) => {
      const source = collections[position]?.source;
      return source ? { name, ...source } : [];
    });
    const gpus = reports.map((report) => ({
      id: report.facts.id,
      state: report.state,
      processes: listedOn(report, reports.length).map(({ pid, ...rest }) => ({
        ...unknownProcess,
        pid,
        ...this.names.of(pid),
        ...rest,
      })),
      processCount: report.tenants?.length ?? null,
      migInstances: report.migInstances,
      processesHidden: report.processesHidden,
      pcieLink: report.pcieLink,
      health: report.health,
    }));
    return keepIfSame(this.status, fitStatus({ sources, gpus, health: null }));
  }
}
