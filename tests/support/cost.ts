// For benchmarks: what processes cost, and a crowd for them to run among.
import { readdirSync, readFileSync } from "node:fs";
import { startProcess } from "./processes";
import { until } from "./wait";

export const pids = () => readdirSync("/proc").map(Number).filter(Boolean);

/** A process may end between listing and reading. */
export function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

const ofThread = (thread: string) => Number.parseInt(readOrEmpty(`${thread}/schedstat`) || "0", 10) / 1e6;
const statFields = (pid: number) =>
  readOrEmpty(`/proc/${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

/** Remembered, so that a crowded host can be looked at many times a second. */
const parents = new Map<number, number>();
const parentOf = (pid: number) => parents.get(pid) ?? parents.set(pid, statFields(pid)[1]).get(pid) ?? 0;

export function withDescendants(roots: number[]): number[] {
  const alive = new Set(pids());
  // The id of a process that has ended may be given to another.
  for (const pid of parents.keys()) if (!alive.has(pid)) parents.delete(pid);
  const children = [...alive].filter((pid) => !roots.includes(pid) && roots.includes(parentOf(pid)));
  return children.length > 0 ? withDescendants([...roots, ...children]) : roots;
}

/** Every thread to the nanosecond, and children that have ended to the 10 ms tick. */
export function cpuMilliseconds(roots: number[]): number {
  const ofProcess = (pid: number) => sum(threadsOf(pid).map(ofThread)) + 10 * sum(statFields(pid).slice(13, 15));
  return sum(withDescendants(roots).map(ofProcess));
}

/** Only the agent's native threads, which call drivers, read sysfs and search /proc. */
export function laneMilliseconds(pid: number): number {
  const lanes = threadsOf(pid).filter((thread) => readOrEmpty(`${thread}/comm`) === "warpwatch-lane\n");
  return sum(lanes.map(ofThread));
}

/** `VmHWM` adds up each process's peak. */
export function residentMebibytes(roots: number[], field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  const ofProcess = (pid: number) => Number(readOrEmpty(`/proc/${pid}/status`).match(`${field}:\\s*(\\d+)`)?.[1] ?? 0);
  return sum(withDescendants(roots).map(ofProcess)) / 1024;
}

/** Looks 20 times a second, to catch short-lived children. `stop` gives the peak, and the seconds spent over `limit`. */
export function watchMemory(roots: () => number[], limit: number) {
  const seen = { peak: 0, secondsOver: 0 };
  let lookedAt = performance.now();
  const timer = setInterval(() => {
    const mebibytes = residentMebibytes(roots());
    seen.peak = Math.max(seen.peak, mebibytes);
    if (mebibytes > limit) seen.secondsOver += (performance.now() - lookedAt) / 1000;
    lookedAt = performance.now();
  }, 50);
  return {
    stop() {
      clearInterval(timer);
      return seen;
    },
  };
}

/** Their shell ends them, by their ids, when it is stopped or its input closes. */
const SLEEPERS = `
  trap 'kill $pids 2>/dev/null; pids=; wait; exit' INT TERM EXIT
  for _ in $(seq "$1"); do sleep 86400 >/dev/null 2>&1 & pids="$pids $!"; done
  echo started
  read -r _`;

export async function startSleepers(count: number) {
  const running = startProcess("sh", ["-c", SLEEPERS, "sh", `${count}`]);
  await until(`${count} sleepers`, () => running.stdout.includes("started"), 300);
  return running;
}
