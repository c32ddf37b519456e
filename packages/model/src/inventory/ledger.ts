import { isDerivedGpuId } from "../protocol";
import type { HostEvent } from "../schemas/agent-wire";
import type { Facts, GpuFacts } from "../schemas/facts";
import type { GpuStatus, Status } from "../schemas/status";
import { type FactValue, isUnchanged, type TrackedFact, trackedOfGpu, trackedOfHost } from "./tracked-facts";

type Values = Record<string, FactValue>;

interface LedgerGpu extends Pick<GpuFacts, "id" | "vendor" | "name" | "index" | "pciAddress"> {
  values: Values;
  /** It was lost, or the host has rebooted, and its driver has not spoken of it since. It may have been elsewhere. */
  inDoubt: boolean;
}

/** The last known value of each of a host's facts: what the timeline has been told. */
export interface Ledger {
  values: Values;
  gpus: LedgerGpu[];
  /** The drivers have once listed all their GPUs, so any other is an addition. */
  hasAllGpus: boolean;
}

export const emptyLedger: Ledger = { values: {}, gpus: [], hasAllGpus: false };

export type Change = Omit<HostEvent, "sequence" | "second">;

export interface HostNow {
  facts: Facts;
  status: Status | null;
  /** False while a driver has neither answered nor been given up on. */
  isKnown: boolean;
}

export interface Diff {
  ledger: Ledger;
  changes: Change[];
  /** There are more than `maxChanges`. The next diff, from `ledger`, gives them. */
  hasMore: boolean;
}

/** Takes changes while there is room. One that it does not take must stay out of the ledger. */
class Changes {
  readonly taken: Change[] = [];
  hasMore = false;

  constructor(private readonly room: number) {}

  take(kind: string, gpuId: string | null, data: Change["data"]): boolean {
    if (this.taken.length < this.room) this.taken.push({ kind, gpuId, data });
    else this.hasMore = true;
    return !this.hasMore;
  }

  /** A fact that is unknown now keeps its value, and one that was never known is no change. */
  update(values: Values, tracked: TrackedFact[], gpuId: string | null): Values {
    const next = { ...values };
    for (const now of tracked) {
      const { key, fact, label, value: after } = now;
      const before = values[key];
      if (before !== undefined && isUnchanged(now, before)) continue;
      if (before === undefined || this.take("fact-changed", gpuId, { fact, label, before, after })) next[key] = after;
    }
    return next;
  }
}

/** Whether a GPU that is not listed is really not there. */
function isListWhole({ status, isKnown }: HostNow, vendor?: GpuFacts["vendor"]): boolean {
  const failing = status?.sources.filter(({ state }) => state === "failed" || state === "hung") ?? [];
  return isKnown && !failing.some(({ name }) => vendor === undefined || (name === "nvml") === (vendor === "nvidia"));
}

/** An NVIDIA GPU goes by its place while it does not give its UUID. */
function isAlias(old: LedgerGpu, gpu: GpuFacts): boolean {
  if (old.vendor !== gpu.vendor || !(isDerivedGpuId(old.id) || isDerivedGpuId(gpu.id))) return false;
  return old.pciAddress && gpu.pciAddress ? old.pciAddress === gpu.pciAddress : old.index === gpu.index;
}

function arrive(changes: Changes, gpu: GpuFacts, isAddition: boolean): LedgerGpu[] {
  const { id, vendor, name, index, pciAddress } = gpu;
  if (!changes.take(isAddition ? "gpu-added" : "gpu-seen", id, { name })) return [];
  return [{ id, vendor, name, index, pciAddress, values: changes.update({}, trackedOfGpu(gpu), id), inDoubt: false }];
}

function follow(changes: Changes, old: LedgerGpu, gpu: GpuFacts, status: GpuStatus | undefined): LedgerGpu {
  // A lost GPU stays listed with its old facts: only its own state tells of it.
  if (status?.state === "lost") return { ...old, inDoubt: true };
  const { id, name, index, pciAddress } = gpu;
  if (id !== old.id && isDerivedGpuId(id) && !isDerivedGpuId(old.id)) return old;
  // A driver that is starting or released lists GPUs from memory, without a count of their processes.
  const isBack = id !== old.id || (old.inDoubt && typeof status?.processCount === "number");
  if (isBack && !changes.take("gpu-seen", id, { name })) return old;
  const values = changes.update(old.values, trackedOfGpu(gpu), id);
  return { ...old, id, name, index, pciAddress: pciAddress ?? old.pciAddress, values, inDoubt: old.inDoubt && !isBack };
}

/** What has changed since the ledger, and the ledger that has those changes. It changes neither argument. */
export function diffFacts(ledger: Ledger, now: HostNow, maxChanges: number = Number.POSITIVE_INFINITY): Diff {
  const { facts, status } = now;
  const changes = new Changes(maxChanges);
  const values = changes.update(ledger.values, trackedOfHost(facts), null);
  const unlisted = new Set(ledger.gpus.filter((old) => !facts.gpus.some(({ id }) => id === old.id)));
  const listed = facts.gpus.flatMap((gpu) => {
    const gpuStatus = status?.gpus.find(({ id }) => id === gpu.id);
    const old = ledger.gpus.find(({ id }) => id === gpu.id) ?? [...unlisted].find((other) => isAlias(other, gpu));
    if (!old) return gpuStatus?.state === "lost" ? [] : arrive(changes, gpu, ledger.hasAllGpus);
    unlisted.delete(old);
    return follow(changes, old, gpu, gpuStatus);
  });
  const kept = [...unlisted].filter(
    ({ id, name, vendor }) => !(isListWhole(now, vendor) && changes.take("gpu-removed", id, { name })),
  );
  const hasAllGpus = ledger.hasAllGpus || (isListWhole(now) && !changes.hasMore);
  return {
    ledger: { values, gpus: [...listed, ...kept], hasAllGpus },
    changes: changes.taken,
    hasMore: changes.hasMore,
  };
}

/** While a host is off, its GPUs can be in another. */
export const afterBoot = (ledger: Ledger): Ledger => ({
  ...ledger,
  gpus: ledger.gpus.map((gpu) => ({ ...gpu, inDoubt: true })),
});
