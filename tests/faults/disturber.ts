import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/processes";

let library: string | undefined;

function build() {
  const path = join(scratchFolder(), "disturber.so");
  const source = join(import.meta.dirname, "disturber.cc");
  execFileSync(process.env.CXX ?? "c++", ["-shared", "-fPIC", "-o", path, source, "-ldl"]);
  return path;
}

/** Controls the wall clock and the disk of the processes that are started with its `env`. */
export function disturber() {
  library ??= build();
  const path = join(scratchFolder(), "controls");
  const controls = new BigInt64Array(2);
  writeFileSync(path, controls);
  const set = (index: number, value: number) => {
    controls[index] = BigInt(value);
    writeFileSync(path, controls, { flag: "r+" });
  };
  return {
    env: { LD_PRELOAD: library, DISTURBER_CONTROLS: path },
    /** From the true time. */
    stepClock: (seconds: number) => set(0, seconds),
    fillDisk: (full: boolean) => set(1, Number(full)),
  };
}
