import { z } from "zod";
import { limits } from "../limits";
import { countSchema, hasDistinctIds, hostText, idSchema, orUnknown } from "./fields";

export const hostFactsSchema = z.object({
  hostname: hostText(),
  os: orUnknown(hostText()),
  kernel: orUnknown(hostText()),
  architecture: orUnknown(hostText()),
  cpuModel: orUnknown(hostText()),
  cpuCount: orUnknown(countSchema),
  memoryTotalBytes: orUnknown(countSchema),
  driverVersion: orUnknown(hostText()),
  /** The newest CUDA that the driver supports. */
  cudaVersion: orUnknown(hostText()),
});
export type HostFacts = z.infer<typeof hostFactsSchema>;

export const gpuFactsSchema = z.object({
  /** An NVIDIA GPU's UUID; without one, derived from the host and the PCI address. */
  id: idSchema,
  vendor: z.enum(["nvidia", "amd", "intel"]),
  name: hostText(),
  /** As nvidia-smi numbers it. It can change, so it is for display only. */
  index: orUnknown(countSchema),
  pciAddress: orUnknown(hostText()),
  serialNumber: orUnknown(hostText()),
  computeCapability: orUnknown(hostText()),
  cores: orUnknown(countSchema),
  memoryTotalBytes: orUnknown(countSchema),
  /** The GPU has no memory of its own, and the memory figures are the host's. */
  memoryShared: z.boolean().default(false),
  powerLimitWatts: orUnknown(z.number().nonnegative()),
  migEnabled: orUnknown(z.boolean()),
});
export type GpuFacts = z.infer<typeof gpuFactsSchema>;

/** What rarely changes. */
export const factsSchema = z.object({
  host: hostFactsSchema,
  gpus: z.array(gpuFactsSchema).max(limits.gpusPerHost).refine(hasDistinctIds, "two GPUs have the same id"),
});
export type Facts = z.infer<typeof factsSchema>;
