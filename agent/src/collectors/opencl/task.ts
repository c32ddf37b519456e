import type { OpenclDevice, OpenclPlatform } from "@warpwatch/model";
import { loadAddon } from "../../addon";
import { cl, type OpenclHandle, type OpenclLibrary } from "../../addon/opencl";
import type { TaskContext } from "../../children";
import { type DeviceClues, readDevice, textIn } from "./device";

export interface FoundDevice {
  facts: Omit<OpenclDevice, "gpuId" | "opencvDevice">;
  clues: DeviceClues;
}

export interface FoundPlatform extends Omit<OpenclPlatform, "devices"> {
  devices: FoundDevice[];
  /** An index into `devices`. */
  defaultDevice: number | null;
}

export interface Listing {
  /** How many platforms the library has, skipped ones included. */
  count: number;
  platforms: FoundPlatform[];
}

export interface OpenclRequest {
  path: string;
  /** One vendor's driver, and not a loader. */
  isDriver: boolean;
  /** How many platforms an earlier child dealt with. */
  skip: number;
}

export function emptyPlatform(name: string): FoundPlatform {
  return { name, vendor: null, version: null, state: "ok", detail: null, devices: [], defaultDevice: null };
}

function readDevices(library: OpenclLibrary, platform: OpenclHandle): Partial<FoundPlatform> {
  const all = library.devices(platform, cl.DEVICE_TYPE_ALL);
  if (typeof all === "number" && all !== cl.DEVICE_NOT_FOUND) {
    return { state: "failed", detail: `Listing its devices fails with OpenCL error ${all}.` };
  }
  const orNone = (list: OpenclHandle[] | number): OpenclHandle[] => (typeof list === "number" ? [] : list);
  // "All" leaves the custom devices out.
  const handles = [...new Set([...orNone(all), ...orNone(library.devices(platform, cl.DEVICE_TYPE_CUSTOM))])];
  const [preferred] = orNone(library.devices(platform, cl.DEVICE_TYPE_DEFAULT));
  return {
    devices: handles.map((handle) => readDevice((query) => library.deviceInfo(handle, query))),
    defaultDevice: preferred !== undefined && handles.includes(preferred) ? handles.indexOf(preferred) : null,
  };
}

/** Runs in a child. Should it crash or hang, the last platform that it reported is to blame. */
export function listOpencl({ path, isDriver, skip }: OpenclRequest, { report }: TaskContext<Listing>): Listing {
  const library = loadAddon().openOpencl(path, isDriver);
  const handles = library.platforms();
  if (handles === cl.PLATFORM_NOT_FOUND_KHR) return { count: 0, platforms: [] };
  if (typeof handles === "number") throw new Error(`OpenCL error ${handles}`);
  const listing: Listing = { count: handles.length, platforms: [] };
  for (const handle of handles.slice(skip)) {
    const platform = emptyPlatform(`Platform ${skip + listing.platforms.length + 1} of ${path.split("/").at(-1)}`);
    listing.platforms.push(platform);
    report(listing);
    const text = (query: number): string | null => textIn(library.platformInfo(handle, query));
    platform.name = text(cl.PLATFORM_NAME) ?? platform.name;
    platform.vendor = text(cl.PLATFORM_VENDOR);
    platform.version = text(cl.PLATFORM_VERSION);
    report(listing);
    Object.assign(platform, readDevices(library, handle));
  }
  return listing;
}
