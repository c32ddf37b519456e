import type { Opencl, OpenclDevice, OpenclLoader, OpenclPlatform } from "@warpwatch/model";

/** A device with what the loaders say of it. */
export interface ListedDevice {
  key: string;
  device: OpenclDevice;
  platform: OpenclPlatform;
  loaders: OpenclLoader[];
  /** Through at least one loader. */
  isDefault: boolean;
  isOpencvDefault: boolean;
}

type Place = OpenclLoader["defaultDevice"];

export const deviceAt = ({ platforms }: Opencl, place: Place): OpenclDevice | undefined =>
  place ? platforms[place.platform]?.devices[place.device] : undefined;

export function devicesOf(opencl: Opencl): ListedDevice[] {
  return opencl.platforms.flatMap((platform, platformAt) =>
    platform.devices.map((device, at) => ({
      key: `${platformAt} ${at}`,
      device,
      platform,
      loaders: opencl.loaders.filter(({ platforms }) => platforms.includes(platformAt)),
      isDefault: opencl.loaders.some(({ defaultDevice }) => deviceAt(opencl, defaultDevice) === device),
      isOpencvDefault: opencl.loaders.some(({ opencvDefaultDevice: place }) => deviceAt(opencl, place) === device),
    })),
  );
}

export const isFault = (state: OpenclLoader["state"]): boolean => state === "failed" || state === "hung";

export function hasOpenclFault(opencl: Opencl | null): boolean {
  const parts = opencl ? [...opencl.loaders, ...opencl.platforms] : [];
  return parts.some(({ state }) => isFault(state));
}
