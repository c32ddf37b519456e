import { z } from "zod";
import { limits } from "../limits";
import { countSchema, hostText, orUnknown } from "./fields";

const targetsSchema = z.array(hostText()).max(limits.targetsPerBinary);
const percentSchema = z.number().min(0).max(100);

/** How a binary's GPU code starts on one kind of GPU. */
export const startSchema = z.object({
  /** A compute capability. */
  gpu: hostText(),
  outcome: z.enum(["native", "jit", "fails", "no-gpu-code"]),
  reason: hostText(limits.detailLength),
  /** One line for people; `flags` has the same for each build system. */
  fix: orUnknown(hostText(limits.detailLength)),
  flags: orUnknown(z.object({ nvcc: hostText(), cmake: hostText(), opencv: hostText(), pytorch: hostText() })),
  /** Of the file's containers. */
  shares: orUnknown(
    z.object({ nativePercent: percentSchema, jitPercent: percentSchema, unusablePercent: percentSchema }),
  ),
});
export type Start = z.infer<typeof startSchema>;

export const inspectedFileSchema = z.object({
  path: hostText(limits.pathLength),
  cubin: targetsSchema,
  ptx: targetsSchema,
  starts: z.array(startSchema).max(limits.targetsPerBinary),
  /** Why it could not be read. */
  error: orUnknown(hostText(limits.detailLength)),
});
export type InspectedFile = z.infer<typeof inspectedFileSchema>;

/** Files with GPU code that a host's GPU processes have mapped, or that its configuration names. */
export const hostBinariesSchema = z.object({
  files: z
    .array(inspectedFileSchema.extend({ watched: z.boolean(), pids: z.array(countSchema).max(limits.processesPerGpu) }))
    .max(limits.binariesPerHost),
  /** What was left out or could not be seen, and the permission that would reveal it. */
  detail: orUnknown(hostText(limits.detailLength)),
});
export type HostBinaries = z.infer<typeof hostBinariesSchema>;
