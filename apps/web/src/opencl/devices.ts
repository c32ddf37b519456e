import {
  deviceAt,
  type Opencl,
  type OpenclDevice,
  type OpenclLoader,
  type OpenclPlatform,
  opencvLoaderOf,
  opencvSettings,
} from "@warpwatch/model";

/** A device with what the loaders say of it. */
export interface ListedDevice {
  key: string;
  device: OpenclDevice;
  platform: OpenclPlatform;
  loaders: OpenclLoader[];
  /** Whose default it is, in words. */
  defaults: string[];
  /** The variables that put OpenCV on it, for a shell. */
  forOpencv: string | null;
}

function defaultsOf(opencl: Opencl, device: OpenclDevice): string[] {
  // No program opens a loader that has no name, unless it is told to.
  const opened = opencl.loaders.filter(({ names }) => names.length > 0);
  const choosing = opened.filter(({ defaultDevice }) => deviceAt(opencl, defaultDevice) === device);
  const through =
    choosing.length < opened.length ? ` through ${choosing.flatMap(({ names }) => names).join(", ")}` : "";
  const isOpencvs = deviceAt(opencl, opencvLoaderOf(opencl.loaders)?.opencvDefaultDevice) === device;
  return [...(choosing.length > 0 ? [`default${through}`] : []), ...(isOpencvs ? ["OpenCV's default"] : [])];
}

export function devicesOf(opencl: Opencl): ListedDevice[] {
  return opencl.platforms.flatMap((platform, platformAt) =>
    platform.devices.map((device, at) => ({
      key: `${platformAt} ${at}`,
      device,
      platform,
      loaders: opencl.loaders.filter(({ platforms }) => platforms.includes(platformAt)),
      defaults: defaultsOf(opencl, device),
      forOpencv: opencvSettings(device, platformAt, opencl.loaders),
    })),
  );
}

export const isFault = (state: OpenclLoader["state"]): boolean => state === "failed" || state === "hung";

export function hasOpenclFault(opencl: Opencl | null): boolean {
  const parts = opencl ? [...opencl.loaders, ...opencl.platforms] : [];
  return parts.some(({ state }) => isFault(state));
}
