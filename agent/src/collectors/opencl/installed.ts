import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { OPENCV_LOADER_NAME } from "@warpwatch/model";
import { untrustedPlaceReason, untrustedReason } from "../../files/trust";
import { listFolder, readStart } from "../files";
import { cachedLibraries, findLibrary, isCandidate } from "../libraries";

const VENDORS = "/etc/OpenCL/vendors";
const MOST_LOADERS = 8;
const MOST_DRIVERS = 32;

const LINKED_NAME = "libOpenCL.so.1";

interface Installed {
  path: string;
  /** Why it must not be loaded. */
  distrust: string | null;
}

export interface InstalledLoader extends Installed {
  names: string[];
}

export interface InstalledDriver extends Installed {
  /** Named in OCL_ICD_FILENAMES, which not every loader reads. */
  isOptional: boolean;
}

export interface Installation {
  loaders: InstalledLoader[];
  drivers: InstalledDriver[];
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

function toolkitLoaders(): string[] {
  const { CUDA_HOME, CUDA_PATH } = process.env;
  const usual = ["/usr/local", "/opt"].flatMap((folder) =>
    listFolder(folder).flatMap((name) => (name.startsWith("cuda") ? join(folder, name) : [])),
  );
  return [CUDA_HOME, CUDA_PATH, ...usual].flatMap((toolkit) => (toolkit ? join(toolkit, "lib64", LINKED_NAME) : []));
}

function findLoaders(): InstalledLoader[] {
  const byName = [LINKED_NAME, OPENCV_LOADER_NAME].map((name) => ({ path: findLibrary(name), names: [name] }));
  const others = [...cachedLibraries(OPENCV_LOADER_NAME).map(({ path }) => path), ...toolkitLoaders()].filter(
    isCandidate,
  );
  const loaders = new Map<string, InstalledLoader>();
  for (const { path: found, names } of [...byName, ...others.map((path) => ({ path, names: [] }))]) {
    if (found === null) continue;
    const path = realPath(found);
    const earlier = loaders.get(path);
    // One trusted way to the file is enough, since it is opened by its real path.
    const distrust = earlier?.distrust === null ? null : untrustedReason(found);
    loaders.set(path, { path, names: [...(earlier?.names ?? []), ...names], distrust });
  }
  return [...loaders.values()].slice(0, MOST_LOADERS);
}

/** Loaders pass over a library that is not there, and so does this, unless someone else could put it there. */
function driverNamed(name: string, isOptional = false): InstalledDriver[] {
  const path = name ? findLibrary(name) : null;
  if (path !== null) return [{ path, isOptional, distrust: untrustedReason(path) }];
  const distrust = name.includes("/") ? untrustedPlaceReason(name) : null;
  return distrust === null ? [] : [{ path: name, isOptional, distrust }];
}

function driverIn(icdFile: string): InstalledDriver[] {
  if (!existsSync(icdFile)) return [];
  const distrust = untrustedReason(icdFile);
  if (distrust !== null) return [{ path: icdFile, isOptional: false, distrust }];
  return driverNamed(readStart(icdFile)?.split("\n")[0]?.trim() ?? "");
}

const driversIn = (folder: string): InstalledDriver[] =>
  listFolder(folder).flatMap((name) => (name.endsWith(".icd") ? driverIn(join(folder, name)) : []));

/** OCL_ICD_VENDORS names a folder, or for the distributions' loader also one .icd file or one library. */
function findDrivers(): InstalledDriver[] {
  const { OCL_ICD_VENDORS: chosen, OPENCL_VENDOR_PATH, OCL_ICD_FILENAMES = "" } = process.env;
  const folder = OPENCL_VENDOR_PATH || VENDORS;
  const drivers = driversIn(chosen || folder);
  if (chosen?.endsWith(".icd")) drivers.push(...driverIn(resolve(folder, chosen)), ...driverIn(resolve(chosen)));
  else if (chosen) drivers.push(...driverNamed(chosen));
  drivers.push(...OCL_ICD_FILENAMES.split(":").flatMap((name) => driverNamed(name, true)));
  // A loader may ignore all of these variables.
  drivers.push(...driversIn(VENDORS).filter(({ distrust }) => distrust !== null));
  const distinct = drivers.filter(({ path }, at) => drivers.findIndex((other) => other.path === path) === at);
  // Those that keep the loaders from being asked come first, so that the limit cannot hide one.
  return distinct.sort((a, b) => Number(a.distrust === null) - Number(b.distrust === null)).slice(0, MOST_DRIVERS);
}

/** A loader lists these folders itself, and would take a file that was added after they were looked at here. */
function distrustOfVendors(): string | null {
  const { OCL_ICD_VENDORS, OPENCL_VENDOR_PATH } = process.env;
  const folders = [OCL_ICD_VENDORS, OPENCL_VENDOR_PATH, VENDORS].flatMap((path) =>
    path && (path.includes("/") || existsSync(path)) ? path : [],
  );
  return folders.map(untrustedPlaceReason).find(Boolean) ?? null;
}

/** Reads files and loads nothing. */
export function findInstallation(): Installation {
  const loaders = findLoaders().map((loader) => ({ ...loader, distrust: loader.distrust ?? distrustOfVendors() }));
  return { loaders, drivers: loaders.length > 0 ? findDrivers() : [] };
}
