import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "@warpwatch/model";
import type { DriverAnswer, GpuAnswer } from "./nvml";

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
  /** An exclusive flock. False when another holds it. */
  tryLock(descriptor: number): boolean;
  /** execve, keeping only descriptors 0 to 2. `argv` starts with the program's name. */
  replaceProcess(path: string, argv: string[], env: string[]): never;
  /** Puts a question to each lane that is not busy, and calls `done` once all of those have answered. */
  ask(lanes: Lane[], questions: string[][], done: () => void): void;
  /** Answers paths with the first 16 KiB of each file. */
  openFileLane(): Lane<(string | null)[]>;
  /** Answers user ids with names. */
  openUserLane(): Lane<(string | null)[]>;
  openNvmlDriverLane(): Lane<DriverAnswer>;
  /** Only once the driver's lane has counted the GPUs. */
  openNvmlGpuLane(index: number): Lane<GpuAnswer>;
}

const FILE = "warpwatch.node";
const REMEDY = "Run `npm run setup` in Warpwatch's folder, or install the agent again.";

function isOurPackage(folder: string): boolean {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name === "warpwatch";
  } catch {
    return false;
  }
}

function findAddon(): string | undefined {
  const scriptFolder = dirname(realpathSync(process.argv[1] ?? process.execPath));
  const places = [join(scriptFolder, FILE)];
  let folder = scriptFolder;
  while (folder !== dirname(folder) && !isOurPackage(folder)) folder = dirname(folder);
  if (isOurPackage(folder)) places.push(join(folder, "agent/native/build", FILE));
  return places.find((place) => existsSync(place));
}

let loaded: Addon | undefined;

export function loadAddon(): Addon {
  if (loaded) return loaded;
  if (process.platform !== "linux") throw new UserError("The agent and snapshot run on Linux only.");
  const path = findAddon();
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
