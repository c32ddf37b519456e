import {
  type GpuFacts,
  limits,
  OPENCV_LOADER_NAME,
  type Opencl,
  type OpenclLoader,
  type OpenclPlatform,
  printable,
} from "@warpwatch/model";
import type { Answers } from "./ask";
import { gpuIdOf } from "./join";
import { opencvValue } from "./opencv";
import type { FoundPlatform } from "./task";

/** Room for some 150 devices, in a message that also holds the status. */
const MOST_BYTES = 96_000;

const detailOf = (text: string | null): string | null => text && printable(text, limits.detailLength);

function identityOf({ name, vendor, version, state, devices }: FoundPlatform): string {
  return JSON.stringify([name, vendor, version, state, devices.map(({ facts, clues }) => [facts.name, clues])]);
}

function build({ loaders, alone }: Answers, gpus: GpuFacts[], mostDevices: number): Opencl {
  const distinct = new Map<string, FoundPlatform>();
  const shared = (platform: FoundPlatform): FoundPlatform => {
    const identity = identityOf(platform);
    const first = distinct.get(identity) ?? platform;
    distinct.set(identity, first);
    return first;
  };
  const views = loaders.map((loader) => ({ ...loader, platforms: loader.platforms.map(shared) }));
  alone.forEach(shared);
  const platforms = [...distinct.values()].slice(0, limits.installedPerKind);
  const opencvFirst = [...views.filter(({ names }) => names.includes(OPENCV_LOADER_NAME)), ...views];

  const describe = (platform: FoundPlatform): OpenclPlatform => {
    const { name, vendor, version, state, detail, devices } = platform;
    const shown = opencvFirst.find((view) => view.platforms.includes(platform))?.platforms ?? platforms;
    const cut =
      devices.length > mostDevices ? `Only ${mostDevices} of its ${devices.length} devices are listed.` : null;
    return {
      name: printable(name, limits.textLength),
      vendor,
      version,
      state,
      detail: detailOf(detail ?? cut),
      devices: devices.slice(0, mostDevices).map((device) => {
        const value = opencvValue(device, platform, shown);
        const opencvDevice = value !== null && value.length <= limits.textLength ? value : null;
        return { ...device.facts, gpuId: gpuIdOf(device, devices, gpus), opencvDevice };
      }),
    };
  };

  const placeOf = (found: FoundPlatform | undefined, device?: number | null): OpenclLoader["defaultDevice"] => {
    const platform = found ? platforms.indexOf(found) : -1;
    return platform >= 0 && typeof device === "number" && device < mostDevices ? { platform, device } : null;
  };
  const firstGpu = ({ devices }: FoundPlatform): number => devices.findIndex(({ facts }) => facts.type === "gpu");

  return {
    platforms: platforms.map(describe),
    loaders: views.map(({ path, names, state, detail, platforms: shown }) => {
      // With no variable set, OpenCV takes a GPU or does without OpenCL.
      const withGpu = shown.find((platform) => firstGpu(platform) >= 0);
      const indexes = shown.map((platform) => platforms.indexOf(platform)).filter((index) => index >= 0);
      return {
        path: printable(path, limits.pathLength),
        names,
        state,
        detail: detailOf(detail),
        platforms: indexes.slice(0, limits.installedPerKind),
        defaultDevice: placeOf(shown[0], shown[0]?.defaultDevice),
        opencvDefaultDevice: placeOf(withGpu, withGpu && firstGpu(withGpu)),
      };
    }),
  };
}

/** Lists each platform once, whichever loaders show it, with its devices joined to the host's GPUs. */
export function openclOf(answers: Answers, gpus: GpuFacts[]): Opencl {
  for (let mostDevices: number = limits.openclDevicesPerPlatform; ; mostDevices = Math.floor(mostDevices / 2)) {
    const opencl = build(answers, gpus, mostDevices);
    if (mostDevices === 0 || Buffer.byteLength(JSON.stringify(opencl)) <= MOST_BYTES) return opencl;
  }
}
