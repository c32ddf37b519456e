import { z } from "zod";
import { limits } from "../limits";
import { countSchema, hostText, idSchema, orUnknown } from "./fields";

export const sourceSchema = z.object({
  name: hostText(),
  state: z.enum(["ok", "absent", "failed", "hung"]),
  /** The cause and what to do, when the state is not ok. */
  detail: orUnknown(hostText(limits.detailLength)),
});
export type Source = z.infer<typeof sourceSchema>;

export const gpuStateSchema = z.enum(["ok", "lost", "hung", "asleep"]);
export type GpuState = z.infer<typeof gpuStateSchema>;

export const gpuProcessSchema = z.object({
  pid: countSchema,
  user: orUnknown(hostText()),
  command: orUnknown(hostText(limits.commandLength)),
  memoryBytes: orUnknown(countSchema),
  type: orUnknown(z.enum(["compute", "graphics"])),
  migInstanceId: orUnknown(hostText()),
});
export type GpuProcess = z.infer<typeof gpuProcessSchema>;

export const migInstanceSchema = z.object({
  id: hostText(),
  name: orUnknown(hostText()),
  memoryTotalBytes: orUnknown(countSchema),
  memoryUsedBytes: orUnknown(countSchema),
});
export type MigInstance = z.infer<typeof migInstanceSchema>;

export const gpuStatusSchema = z.object({
  id: idSchema,
  state: gpuStateSchema,
  /** The largest by memory, when there are more than fit. */
  processes: z.array(gpuProcessSchema).max(limits.processesPerGpu),
  /** How many processes there are, listed or not. Null when the driver does not say. */
  processCount: orUnknown(countSchema),
  migInstances: z.array(migInstanceSchema).max(limits.migInstancesPerGpu).default([]),
});
export type GpuStatus = z.infer<typeof gpuStatusSchema>;

/** What changes every few seconds. */
export const statusSchema = z.object({
  sources: z.array(sourceSchema).max(limits.sourcesPerHost),
  gpus: z.array(gpuStatusSchema).max(limits.gpusPerHost),
});
export type Status = z.infer<typeof statusSchema>;
