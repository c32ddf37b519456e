import type { GpuFacts, PcieLink } from "../schemas/facts";
import type { Opencl, OpenclDevice, OpenclLoader } from "../schemas/opencl";
import { shellWord } from "../text";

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

/** OpenCV opens this name if there is such a library, where a linked program opens libOpenCL.so.1. */
export const OPENCV_LOADER_NAME = "libOpenCL.so";

export function opencvLoaderOf<Loader extends Pick<OpenclLoader, "names">>(loaders: Loader[]): Loader | undefined {
  return (
    loaders.find(({ names }) => names.includes(OPENCV_LOADER_NAME)) ?? loaders.find(({ names }) => names.length > 0)
  );
}

export const linkedLoaderOf = (loaders: OpenclLoader[]): OpenclLoader | undefined =>
  loaders.find(({ names }) => names.some((name) => name !== OPENCV_LOADER_NAME));

export const deviceAt = (
  { platforms }: Pick<Opencl, "platforms">,
  place: OpenclLoader["defaultDevice"] | undefined,
): OpenclDevice | undefined => (place ? platforms[place.platform]?.devices[place.device] : undefined);

/** The variables that put OpenCV on a device, for a shell. They name a loader when OpenCV's own hides the platform. */
export function opencvSettings(
  { opencvDevice }: Pick<OpenclDevice, "opencvDevice">,
  platform: number,
  loaders: Pick<OpenclLoader, "path" | "names" | "platforms">[],
): string | null {
  if (opencvDevice === null) return null;
  const own = opencvLoaderOf(loaders);
  const other = !own?.platforms.includes(platform) && loaders.find(({ platforms }) => platforms.includes(platform));
  return `${other ? `OPENCV_OPENCL_RUNTIME=${shellWord(other.path)} ` : ""}OPENCV_OPENCL_DEVICE=${shellWord(opencvDevice)}`;
}
