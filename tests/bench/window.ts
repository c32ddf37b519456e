import { setTimeout as sleep } from "node:timers/promises";
import { gpuMetrics, hostMetrics } from "@warpwatch/model";
import { cpuMilliseconds } from "../support/cost";
import type { Running } from "../support/processes";
import { GPUS_PER_HOST } from "./options";
import type { Rig } from "./rig";

/** An H200 has every metric but the fan's. */
const VALUES_PER_HOST = GPUS_PER_HOST * (gpuMetrics.length - 1) + hostMetrics.length;
/** Until each host has had its turn to upload, and the hot code is compiled. */
export const WARM_UP_SECONDS = 65;

export type CpuWindow = Awaited<ReturnType<typeof measureWindow>>;

export const sleepUntil = (time: number) => sleep(Math.max(0, time - Date.now()));

export function pidOf({ child, output }: Running): number {
  if (child.pid && child.exitCode === null && child.signalCode === null) return child.pid;
  throw new Error(`${child.spawnargs.join(" ")} has ended:\n${output().slice(-2000)}`);
}

/** CPU milliseconds so far. PostgreSQL's are those of all its processes, ended ones too. */
export function cpuOf(rig: Rig) {
  return { hub: cpuMilliseconds([pidOf(rig.hub())]), postgres: cpuMilliseconds([rig.postgres.pid()]) };
}

/** The cores that each process uses, over whole minutes, since uploads come round once a minute. */
export async function measureWindow(rig: Rig, minutes: number, rival?: Running) {
  const read = () => {
    const { user, system } = process.cpuUsage();
    return {
      ...cpuOf(rig),
      simulator: cpuMilliseconds([pidOf(rig.simulator)]),
      rival: rival ? cpuMilliseconds([pidOf(rival)]) : 0,
      bench: (user + system) / 1000,
      at: Date.now(),
    };
  };
  const before = read();
  await sleep(minutes * 60_000);
  const after = read();
  const [from, to] = [before.at, after.at];
  const cores = (name: keyof typeof before) => (after[name] - before[name]) / (to - from);
  const due = (rig.hosts * VALUES_PER_HOST * (to - from)) / 1000;
  const madeShare = (rig.made().rateWithin(from, to) * (to - from)) / due;
  return {
    from,
    to,
    minutes,
    due,
    madeShare,
    hub: cores("hub"),
    postgres: cores("postgres"),
    simulator: cores("simulator"),
    rival: cores("rival"),
    bench: cores("bench"),
    /** A starved simulator skips seconds, which must not make the hub look cheap. */
    ours: (cores("hub") + cores("postgres")) / Math.min(1, madeShare),
  };
}

export const percent = (share: number) => `${(100 * share).toFixed(1)} %`;

export function describeWindow({ hub, postgres, ours, simulator, bench, minutes, madeShare }: CpuWindow): string {
  const others = `simulator ${simulator.toFixed(2)}, benchmark ${bench.toFixed(2)}`;
  return `${ours.toFixed(3)} cores over ${minutes} min (hub ${hub.toFixed(3)}, Postgres ${postgres.toFixed(3)}; ${others}; ${percent(madeShare)} of the due values made)`;
}
