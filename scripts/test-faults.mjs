// The long forms of the fault run and of the fuzzers.
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { fail, succeeds, toolEnvironment } from "./steps/run.mjs";
import { setUp } from "./steps/set-up.mjs";

const USAGE = "Usage: npm run test:faults -- [--minutes 0..240] [--fuzz 0..1000] [--seed N]";
const FUZZERS = [
  "tests/fuzz",
  "packages/model/src/block",
  "packages/store/src/telemetry/pack",
  "packages/store/src/backup",
  "packages/fatbin",
  "packages/hub/src/rules/file",
  "apps/cli/src/doctor/saved",
  "agent/src/spool",
  "agent/src/collectors/health/kernel-log",
];

/** @type {() => { minutes: number, fuzz: number, seed: number }} */
function readFlags() {
  const number = /** @type {const} */ ({ type: "string" });
  try {
    const { values } = parseArgs({ options: { minutes: number, fuzz: number, seed: number } });
    const minutes = Number(values.minutes ?? 10);
    const fuzz = Number(values.fuzz ?? 50);
    const seed = Number(values.seed ?? randomInt(2 ** 31));
    const areCounts = [minutes, fuzz, seed].every((value) => Number.isSafeInteger(value) && value >= 0);
    if (areCounts && minutes <= 240 && fuzz <= 1000) return { minutes, fuzz, seed };
  } catch {
    // The usage says what the flags are.
  }
  return fail(USAGE);
}

const { minutes, fuzz, seed } = readFlags();
setUp();
Object.assign(toolEnvironment, {
  WARPWATCH_TEST_SEED: seed,
  WARPWATCH_TEST_FAULT_MINUTES: minutes,
  WARPWATCH_TEST_FUZZ_FACTOR: fuzz,
});
const passed = [
  minutes === 0 || succeeds("vitest", ["run", "--retry=0", "tests/faults/run"]),
  fuzz === 0 || succeeds("vitest", ["run", "--retry=0", "--testTimeout=0", ...FUZZERS]),
];
if (passed.includes(false))
  fail(`To repeat it: npm run test:faults -- --minutes ${minutes} --fuzz ${fuzz} --seed ${seed}`);
