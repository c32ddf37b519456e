import type { GpuFacts, PcieLink } from "../schemas/facts";
import type { OpenclDevice } from "../schemas/opencl";

/** "5 compute units × 128 = 640 cores", or as much of that as is known. */
export function describeCores(gpu: Pick<GpuFacts, "smCount" | "coresPerSm" | "cores">): string | null {
  const { smCount, coresPerSm, cores } = gpu;
  const units = smCount === null ? null : `${smCount} compute unit${smCount === 1 ? "" : "s"}`;
  if (cores === null) return units;
  return units && coresPerSm ? `${units} × ${coresPerSm} = ${cores} cores` : `${cores} cores`;
}

/** "Gen4 x16", or as much of that as is known. */
export function describePcie(link: PcieLink | null): string | null {
  return (
    [link?.generation && `Gen${link.generation}`, link?.width && `x${link.width}`].filter(Boolean).join(" ") || null
  );
}

export const openclTypeWords: Record<OpenclDevice["type"], string> = {
  cpu: "CPU",
  gpu: "GPU",
  accelerator: "accelerator",
  custom: "custom device",
};
