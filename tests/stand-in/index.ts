import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/processes";
import { libraryFolder, type Symbols } from "./library";
import type { Machine, StandInGpu } from "./machine";

export * from "./compute";
export * from "./gpus";
export * from "./machine";
export type { Symbols };

export type StandIn = ReturnType<typeof standIn>;

/** In Latin-1, so that each character is one byte of the file. */
function linesOf(key: string, value: unknown): string[] {
  if (value === undefined || value === false) return [];
  if (Buffer.isBuffer(value)) return [`${key}=${value.toString("latin1")}`];
  if (typeof value !== "object" || value === null) return linesOf(key, Buffer.from(String(value)));
  const fields = Array.isArray(value) ? { ...value, length: value.length } : value;
  return Object.entries(fields).flatMap(([name, field]) => linesOf(key ? `${key}.${name}` : name, field));
}

/**
 * Plays a machine to any process started with `env`, such as
 * `startWarpwatch(["snapshot"], standIn(machineWith(h200())).env)`. Changes reach running processes at once.
 */
export function standIn(initial: Machine, symbols: Symbols = {}) {
  const path = join(scratchFolder(), "machine");
  let machine = initial;

  /** Sets the machine's fields; `undefined` takes one away. */
  function change(changes: Partial<Machine>) {
    machine = { ...machine, ...changes };
    writeFileSync(`${path}.next`, [randomUUID(), ...linesOf("", machine), ""].join("\n"), "latin1");
    renameSync(`${path}.next`, path);
  }

  change({});
  writeFileSync(`${path}.log`, "");
  writeFileSync(`${path}.readings`, "");
  return {
    env: { LD_LIBRARY_PATH: libraryFolder(symbols), NVML_STAND_IN: path, OCL_ICD_VENDORS: "/nonexistent" },
    change,
    changeGpu(index: number, changes: StandInGpu) {
      change({ gpus: machine.gpus.map((gpu, position) => (position === index ? { ...gpu, ...changes } : gpu)) });
    },
    /** With `numbersReadings`, how often the power has been read. */
    readingCount: () => statSync(`${path}.readings`).size,
    /** With `logsCalls`, each call so far, as "nvmlInit_v2" or "nvmlDeviceGetName gpus.0.". */
    calls: () =>
      readFileSync(`${path}.log`, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => line.trim()),
  };
}
