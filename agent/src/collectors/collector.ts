import {
  type GpuFacts,
  type GpuHealth,
  type GpuMetrics,
  type GpuProcess,
  type GpuState,
  type HostFacts,
  limits,
  type MigInstance,
  messageOf,
  type PcieLink,
  printable,
  type Source,
} from "@warpwatch/model";
import type { Xid } from "./sampler";
import { before, type Soon, type Tick } from "./timing";

/** A process as a driver knows it. */
export type Tenant = Pick<GpuProcess, "pid" | "memoryBytes" | "type" | "migInstanceId" | "utilizationPercent">;

export interface GpuReport {
  facts: GpuFacts;
  state: GpuState;
  /** This second's, before range checks. Null when there are none. */
  readings: Partial<GpuMetrics> | null;
  /** The largest first. Null when the driver does not say. */
  tenants: Tenant[] | null;
  migInstances: MigInstance[];
  /** Why `tenants` may lack processes, and the permission that would reveal them. */
  processesHidden: string | null;
  /** The link as it is now: the same object until it changes. */
  pcieLink: PcieLink | null;
  /** Likewise. Null while the GPU is not being asked. */
  health: GpuHealth | null;
}

/** Its parts should stay the same objects while they do not change, which spares comparing them. */
export interface Collection {
  source: Omit<Source, "name">;
  gpus: GpuReport[];
  hostFacts: Partial<HostFacts>;
  /** New ones from the driver's events. Left out while it is not heard. */
  xids?: Xid[];
}

/** One vendor's GPUs. The optional methods are the sampler's, for collectors that call into a driver. */
export interface GpuCollector {
  readonly name: string;
  /** Answers by the tick's deadline. */
  collect(tick: Tick): Soon<Collection>;
  needsNewProcess?(): boolean;
  isStuck?(): boolean;
  isWaiting?(): boolean;
  releaseFor?(seconds: number): boolean;
  close?(): void;
}

const NO_INSTANCES: MigInstance[] = [];

export function withoutReadings(facts: GpuFacts, state: GpuState): GpuReport {
  return {
    facts,
    state,
    readings: null,
    tenants: null,
    migInstances: NO_INSTANCES,
    processesHidden: null,
    pcieLink: null,
    health: null,
  };
}

export function textOrNull(text: string | null | undefined): string | null {
  return printable(text ?? "", limits.textLength).trim() || null;
}

/** Drivers write all ones for what they do not know, which is no safe integer. */
export function countOrNull(count: number | undefined): number | null {
  return count !== undefined && Number.isSafeInteger(count) && count >= 0 ? count : null;
}

const GRACE_MILLISECONDS = 150;

/** Makes a collector that throws or overruns cost only its own GPUs' readings. */
export function confine(collector: GpuCollector): (tick: Tick) => Soon<Collection> {
  let last: Collection | undefined;
  let running = false;

  const fallBack = (state: "failed" | "hung", detail: string): Collection => ({
    source: { state, detail: printable(detail, limits.detailLength) },
    gpus: last?.gpus.map(({ facts }) => withoutReadings(facts, state === "hung" ? "hung" : "lost")) ?? [],
    hostFacts: last?.hostFacts ?? {},
  });

  const failed = (error: unknown): Collection =>
    fallBack("failed", `The collector failed, and is tried again each second: ${messageOf(error)}`);
  const hung = (): Collection => fallBack("hung", "The collector has not answered in time.");
  const keep = (collection: Collection): Collection => {
    last = collection;
    return collection;
  };

  const waitFor = async (collecting: Promise<Collection>, { deadline }: Tick): Promise<Collection> => {
    running = true;
    const ended = collecting.then(keep, failed).finally(() => {
      running = false;
    });
    return (await before(deadline + GRACE_MILLISECONDS, ended)) ?? hung();
  };

  return (tick) => {
    if (running) return hung();
    try {
      const collection = collector.collect(tick);
      return collection instanceof Promise ? waitFor(collection, tick) : keep(collection);
    } catch (error) {
      return failed(error);
    }
  };
}
