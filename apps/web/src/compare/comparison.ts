import {
  type CapabilityFeature,
  type ComputeCapability,
  capabilityFeatures,
  capabilityOf,
  computeCapabilities,
  type FleetGpu,
  type GpuModel,
} from "@warpwatch/model";
import { type GpuFact, gpuFacts, isNvidia } from "../gpu/capability";
import { factText } from "../lib/fact-text";

/** A column: a GPU of the fleet, or a compute capability by itself. */
export type Side =
  { gpu: FleetGpu; capability: ComputeCapability | null } | { gpu: null; capability: ComputeCapability };

export const NOT_APPLICABLE = "does not apply";

export interface ComparedRow {
  key: string;
  label: string;
  means: string | undefined;
  /** One for each side. Null is unknown. */
  cells: (string | null)[];
  /** Whether each cell differs from the nearest one before it that has a value. */
  differs: boolean[];
}

export interface ComparedGroup {
  name: string;
  rows: ComparedRow[];
}

/** Cards of capability 7.5 that were built without tensor cores. */
const WITHOUT_TENSOR_CORES = /\b(GTX 16\d0|MX ?[45]50|T(400|5[05]0|600|1[02]00|2000))\b/;

export function sideOfGpu(gpu: FleetGpu): Side {
  const capability = capabilityOf(gpu.computeCapability);
  const lacksTensorCores = capability?.version === "7.5" && WITHOUT_TENSOR_CORES.test(gpu.name);
  return { gpu, capability: lacksTensorCores ? { ...capability, tensorCores: false } : capability };
}

function factCell(fact: GpuFact, { gpu }: Side): string | null {
  return gpu && fact.appliesTo(gpu) ? fact.read(gpu) : NOT_APPLICABLE;
}

/** What a GPU's driver says wins over the table. */
function featureCell(feature: CapabilityFeature, { gpu, capability }: Side): string | null {
  const own = gpuFacts.find(({ key }) => key === feature.key);
  const reported = gpu && own?.read(gpu);
  if (reported) return reported;
  if (capability) return factText(feature.value(capability));
  const isOfAnyMaker = feature.group === "Numbers" || feature.group === "Atomics";
  return gpu && (isNvidia(gpu) || isOfAnyMaker || own?.appliesTo(gpu)) ? null : NOT_APPLICABLE;
}

const hasValue = (cell: string | null): cell is string => cell !== null && cell !== NOT_APPLICABLE;

/** Where a card sits says nothing of what it can do, and its capability is shown with the fleet's count. */
const NOT_COMPARED: GpuFact["key"][] = ["numaNode", "pcieSlot", "computeCapability"];

function differences(cells: (string | null)[]): boolean[] {
  return cells.map((cell, at) => hasValue(cell) && cell !== (cells.slice(0, at).findLast(hasValue) ?? cell));
}

export function compare(sides: readonly Side[]): ComparedGroup[] {
  const isShared = (fact: GpuFact): boolean => capabilityFeatures.some(({ key }) => key === fact.key);
  const rows = [
    ...gpuFacts
      .filter((fact) => !isShared(fact) && !NOT_COMPARED.includes(fact.key))
      .map((fact) => ({ ...fact, cells: sides.map((side) => factCell(fact, side)) })),
    ...capabilityFeatures.map((feature) => ({
      ...feature,
      means: feature.explanation,
      cells: sides.map((side) => featureCell(feature, side)),
    })),
  ].filter(({ cells }) => cells.some((cell) => cell !== NOT_APPLICABLE));
  return [...new Set(["Design", ...rows.map(({ group }) => group)])].map((name) => ({
    name,
    rows: rows
      .filter(({ group }) => group === name)
      .map(({ key, label, means, cells }) => ({ key, label, means, cells, differs: differences(cells) })),
  }));
}

/** The fleet's models whatever their driver, commonest first. */
export function modelsByName(models: readonly GpuModel[]): GpuModel[] {
  const byName = new Map<string, GpuModel>();
  for (const model of models) {
    const known = byName.get(model.name);
    byName.set(model.name, known ? { ...known, count: known.count + model.count } : model);
  }
  return [...byName.values()].sort((one, other) => other.count - one.count);
}

export function countOf(models: readonly GpuModel[], field: "name" | "computeCapability", value: string): number {
  return models.reduce((sum, model) => sum + (model[field] === value ? model.count : 0), 0);
}

export interface Selection {
  gpuIds: string[];
  versions: string[];
}

export const MOST_GPUS = 16;
const SUGGESTED_SIDES = 4;

/** The first capability of each architecture. */
export const generations = computeCapabilities
  .filter((capability, at) => capability.architecture !== computeCapabilities[at - 1]?.architecture)
  .map(({ version }) => version);

/** The commonest models, after `like` if there is one. Too few to compare are joined by the newest generations. */
export function suggest(models: readonly GpuModel[], like: FleetGpu | null): Selection {
  const others = modelsByName(models).filter(({ name }) => name !== like?.name);
  const gpuIds = [...(like ? [like.id] : []), ...others.map(({ sampleGpuId }) => sampleGpuId)].slice(
    0,
    SUGGESTED_SIDES,
  );
  return { gpuIds, versions: gpuIds.length < 2 ? generations.slice(gpuIds.length - SUGGESTED_SIDES) : [] };
}

/** Stands for an empty selection, since no parameter at all asks for the suggested one. */
const NONE = "none";

/** Null when the URL chooses nothing. */
export function parseSelection(query: URLSearchParams): Selection | null {
  if (!query.has("gpu") && !query.has("cc")) return null;
  const listed = (name: string): string[] => [...new Set(query.getAll(name))].filter((text) => text && text !== NONE);
  return { gpuIds: listed("gpu"), versions: listed("cc") };
}

export function queryOfSelection({ gpuIds, versions }: Selection): Record<string, string[]> {
  return { like: [], gpu: gpuIds, cc: gpuIds.length + versions.length === 0 ? [NONE] : versions };
}
