import type { Ability, ComputeCapability } from "./table";

/** One row of a comparison. */
export interface CapabilityFeature {
  key: string;
  group: "Design" | "Limits" | "Atomics" | "Numbers" | "Programming";
  label: string;
  explanation: string;
  /** Yes or no, or text with its unit. */
  value(capability: ComputeCapability): boolean | string;
}

type Group = CapabilityFeature["group"];

const ability = (key: Ability, group: Group, label: string, explanation: string): CapabilityFeature => ({
  key,
  group,
  label,
  explanation,
  value: (capability) => capability[key],
});

function figure(key: keyof ComputeCapability, group: Group, label: string, explanation: string): CapabilityFeature {
  const value = ({ [key]: held }: ComputeCapability): string =>
    key.endsWith("Bytes") ? `${Number(held) / 1024} KiB` : String(held);
  return { key, group, label, explanation, value };
}

/** Marked pure, so that the agent's script does not carry the pages' words. */
export const capabilityFeatures: readonly CapabilityFeature[] = /* @__PURE__ */ (() => [
  figure("architecture", "Design", "Architecture", "NVIDIA's name for the generation."),
  figure("coresPerSm", "Design", "Cores per SM", "FP32 units in a streaming multiprocessor, or OpenCL compute unit."),
  {
    key: "toolkits",
    group: "Design",
    label: "CUDA toolkits",
    explanation: "The toolkits whose nvcc builds for it.",
    value: ({ firstToolkit, lastToolkit }) => `${firstToolkit} ${lastToolkit ? `to ${lastToolkit}` : "and later"}`,
  } satisfies CapabilityFeature,
  figure("warpSize", "Limits", "Warp size", "Threads that are scheduled together."),
  figure("maxThreadsPerBlock", "Limits", "Threads per block", "A launch with larger blocks fails."),
  figure("maxThreadsPerSm", "Limits", "Threads per SM", "How many can be resident at once: full occupancy."),
  figure("sharedMemoryPerBlockBytes", "Limits", "Shared memory per block", "Above 48 KiB a kernel must opt in."),
  figure("sharedMemoryPerSmBytes", "Limits", "Shared memory per SM", "The resident blocks divide it among them."),
  ability("globalAtomics", "Atomics", "Global memory atomics", "atomicAdd and its kin on 32-bit integers."),
  ability("sharedAtomics", "Atomics", "Shared memory atomics", "The same within a block, as fast histograms need."),
  ability("floatAtomicAdd", "Atomics", "Atomic add of floats", "atomicAdd on 32-bit floating point."),
  ability("doubleAtomicAdd", "Atomics", "Atomic add of doubles", "atomicAdd on 64-bit floating point."),
  ability("doubles", "Numbers", "Doubles", "64-bit floating point. Most desktop cards run it 32 or 64 times slower."),
  ability("half", "Numbers", "Half", "Arithmetic on 16-bit floating point, beyond storing it."),
  ability("bfloat16", "Numbers", "bfloat16", "16-bit floating point with the range of a float."),
  ability("tensorCores", "Numbers", "Tensor cores", "Units for matrix products. GTX 16 cards are 7.5 but have none."),
  ability("fp8", "Numbers", "FP8", "8-bit floating point on the tensor cores."),
  ability("fp4", "Numbers", "FP4", "4-bit floating point on the tensor cores."),
  ability("warpShuffle", "Programming", "Warp shuffle", "A warp's threads exchange registers directly."),
  ability("unifiedMemory", "Programming", "Unified memory", "cudaMallocManaged: one pointer for host and device."),
  ability("dynamicParallelism", "Programming", "Dynamic parallelism", "Kernels can launch kernels."),
  ability("asyncCopy", "Programming", "Asynchronous copy", "From global to shared memory while threads compute."),
  ability("clusters", "Programming", "Thread block clusters", "Blocks that run together and share their memory."),
])();
