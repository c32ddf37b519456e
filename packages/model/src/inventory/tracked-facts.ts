import { limits } from "../limits";
import type { Facts, GpuFacts } from "../schemas/facts";
import { printable } from "../text";
import { cellOf, type InventorySubject, type InventoryValue, listText } from "./column";
import { requireColumn } from "./columns";
import { versionOrder } from "./versions";

export type FactValue = string | number | boolean;

/** A fact that is known now, and whose changes go on the timeline. */
export interface TrackedFact {
  /** Distinct within a host or a GPU. */
  key: string;
  /** An inventory column's key. */
  fact: string;
  label: string;
  value: FactValue;
}

const HOST_FACTS = [
  "os",
  "kernel",
  "driverVersion",
  "cudaVersion",
  "installedKernels",
  "kernelsWithNvidiaModule",
  "cudaToolkits",
  "defaultCudaToolkit",
  "compilers",
  "defaultGcc",
  "cpuModel",
  "cpuSockets",
  "cpuCores",
  "cpuCount",
  "numaNodes",
  "hostMemoryBytes",
];
/** A platform that does not answer may go by another name, and shifts the defaults. */
const HEALTHY_OPENCL_FACTS = ["openclPlatforms", "openclDefaultDevice", "opencvDefaultDevice"];

const GPU_FACTS = [
  "powerLimitWatts",
  "defaultPowerLimitWatts",
  "eccEnabled",
  "migEnabled",
  "vbiosVersion",
  "kernelDriver",
  "pciAddress",
  "pcieCardGeneration",
  "pcieCardWidth",
  "pcieSlotGeneration",
  "pcieSlotWidth",
  "nvlinkCount",
  "nvlinkActiveCount",
];

/** Each kernel and driver reserves a little more or less. One memory module in 48 is still a change. */
const MEMORY_TOLERANCE = 0.015;

/** The order in which things were found is no fact. */
function flatten(value: NonNullable<InventoryValue>): FactValue {
  if (!Array.isArray(value)) return value;
  const newestFirst = [...value].sort((a, b) => versionOrder(b, a) || (a < b ? -1 : 1));
  return printable(listText(newestFirst), limits.detailLength);
}

function known(keys: string[], subject: InventorySubject): TrackedFact[] {
  return keys.map(requireColumn).flatMap((column) => {
    const value = cellOf(column, subject);
    return value === null ? [] : { key: column.key, fact: column.key, label: column.label, value: flatten(value) };
  });
}

/** Platform by platform, so that one that fails hides only its own devices. */
function openclDevices({ opencl }: Facts): TrackedFact[] {
  const platforms = opencl?.platforms ?? [];
  return [...new Set(platforms.map(({ name }) => name))].flatMap((name) => {
    const namesakes = platforms.filter((platform) => platform.name === name);
    if (namesakes.some(({ state }) => state !== "ok")) return [];
    const value = flatten(namesakes.flatMap(({ devices }) => devices.map((device) => device.name)));
    return { key: `openclDevices ${name}`, fact: "openclDevices", label: `OpenCL devices of ${name}`, value };
  });
}

export function trackedOfHost(facts: Facts): TrackedFact[] {
  const { platforms = [], loaders = [] } = facts.opencl ?? {};
  const isHealthy = [...platforms, ...loaders].every(({ state }) => state === "ok" || state === "untrusted");
  const keys = isHealthy ? [...HOST_FACTS, ...HEALTHY_OPENCL_FACTS] : HOST_FACTS;
  return [...known(keys, { facts, gpu: null }), ...openclDevices(facts)];
}

export function trackedOfGpu(gpu: GpuFacts): TrackedFact[] {
  const keys = [
    ...GPU_FACTS,
    ...(gpu.memoryShared ? [] : ["memoryTotalBytes"]),
    // Other vendors' ids follow the slot, so a new name is the only sign of a new card.
    ...(gpu.vendor === "nvidia" ? [] : ["gpuName"]),
  ];
  return known(keys, { facts: null, gpu });
}

export function isUnchanged({ fact, value }: TrackedFact, before: FactValue): boolean {
  const isMemory = fact === "hostMemoryBytes" || fact === "memoryTotalBytes";
  return isMemory ? Math.abs(Number(value) - Number(before)) <= MEMORY_TOLERANCE * Number(before) : value === before;
}
