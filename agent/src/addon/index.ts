import { messageOf, UserError } from "@warpwatch/model";
import { findBuilt } from "../files/built";
import type { CudaDevice, CudaLibrary } from "./cuda";
import type { DrmHoldersAnswer, TextOrErrno } from "./drm";
import type { HostMeter } from "./host";
import type { DriverAnswer, GpuAnswer } from "./nvml";
import type { OpenclHandle, OpenclLibrary, OpenclQueue, OpenclUsersAnswer } from "./opencl";
import type { References } from "./references";

/** A native thread for calls that may never return. It takes one question at a time. */
export interface Lane<Answer = unknown> {
  /** Hands over the answer to the last question, once. */
  take(): Answer | undefined;
  isBusy(): boolean;
  close(): void;
}

export interface Addon {
  /** CLOCK_BOOTTIME, which is never stepped and runs on during suspend. */
  bootSeconds(): number;
  /** Gives the memory that malloc holds unused back to the system. */
  trimMemory(): void;
  /** An exclusive flock. False when another holds it. */
  tryLock(descriptor: number): boolean;
  /** execve, keeping only descriptors 0 to `lastKept`, by default 2. `argv` starts with the program's name. */
  replaceProcess(path: string, argv: string[], env: string[], lastKept?: number): never;
  /**
   * Takes every capability from this thread for good, forbids core dumps, and has the process killed when its parent
   * ends. True when there was something to take: the other threads then still have it, until `replaceProcess`.
   */
  confine(): boolean;
  openHostMeter(proc: string): HostMeter;
  /** Puts a question to each lane that is not busy, and calls `done` once all of those have answered. */
  ask(lanes: Lane[], questions: string[][], done: () => void): void;
  /** Answers paths with the first 16 KiB of each file, as Latin-1. */
  openSysfsLane(): Lane<(string | null)[]>;
  /** Answers paths in /proc/PID likewise, as UTF-8. Of `environ`, only the variables that start as one of `allowed`. */
  openProcessLane(allowed: string[]): Lane<TextOrErrno[]>;
  /** Searches `proc` a little further with each question, which names the devices that are to be left alone. */
  openDrmHoldersLane(proc: string): Lane<DrmHoldersAnswer>;
  /** Looks at `perLook` more processes with each question, first at the pids in it. With `waits`, not at new ones. */
  openOpenclUsersLane(proc: string, perLook: number, waits: boolean): Lane<OpenclUsersAnswer>;
  /** Answers user ids with names. */
  openUserLane(): Lane<(string | null)[]>;
  openNvmlDriverLane(): Lane<DriverAnswer>;
  /** Only once the driver's lane has counted the GPUs. */
  openNvmlGpuLane(index: number): Lane<GpuAnswer>;
  /** Only for a child, like `openOpencl`: both load a driver for good, block on it, and throw when it fails. */
  cudaDevices(path: string, attributes: Record<string, number>): CudaDevice[];
  openCuda(path: string): CudaLibrary;
  /** `isDriver` for one vendor's library, in place of a loader. */
  openOpencl(path: string, isDriver: boolean): OpenclLibrary;
  /** `path` is that of the loader that listed the device. */
  openOpenclQueue(path: string, device: OpenclHandle): OpenclQueue;
  references: References;
}

const FILE = "warpwatch.node";
const REMEDY = "Run `npm run setup` in Warpwatch's folder, or install the agent again.";

let loaded: Addon | undefined;

export function loadAddon(): Addon {
  if (loaded) return loaded;
  if (process.platform !== "linux") throw new UserError("The agent and snapshot run on Linux only.");
  const path = findBuilt(FILE, "agent/native/build");
  if (!path) throw new UserError(`The native addon ${FILE} is missing. ${REMEDY}`);
  const module = { exports: {} };
  try {
    process.dlopen(module, path);
  } catch (error) {
    throw new UserError(`The native addon does not load on this host (${messageOf(error)}). ${REMEDY}`);
  }
  loaded = module.exports as Addon;
  return loaded;
}
