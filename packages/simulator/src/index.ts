import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseHubUrl } from "@warpwatch/agent/link";
import { Notices } from "@warpwatch/agent/notices";
import { mixedFleet, uniformFleet } from "./fleet";
import { MadeUpHost } from "./made-up-host";
import { SimulatedAgent } from "./simulated-agent";
import { Tally, TIMED_HOSTS } from "./tally";

export { type PastRun, pastRunsOf } from "./past-runs";
export { pastUsageOf } from "./past-usage";

/** Each new host costs the hub a few queries, so they arrive in groups. */
const ARRIVALS = { hosts: 25, milliseconds: 200 };
const LOST_SECONDS_AGO = 420;
const QUIET_MILLISECONDS = 60_000;

export interface SimulationOptions {
  hubUrl: string;
  /** An enrolment token. */
  token: string;
  hosts: number;
  gpusPerHost?: number;
  /** Many kinds of host, one of them offline and one with a lost GPU, in place of `gpusPerHost`. */
  mixed?: boolean;
  /** No GPU has a job. */
  idle?: boolean;
  historyMinutes?: number;
  seed?: number;
  /** A file that gets a line each second on what was made, history aside. */
  tallyFile?: string;
  /** A private CA's certificate, as PEM. */
  ca?: string | null;
  log?(line: string): void;
}

export interface Simulation {
  /** Resolves after `stop`. Rejects with a UserError, having stopped, when the hub refuses a host. */
  finished: Promise<void>;
  stop(): Promise<void>;
}

/** Reports made-up hosts to a hub, over the real protocol. */
export function startSimulation(options: SimulationOptions): Simulation {
  const { token, hosts, gpusPerHost = 8, historyMinutes = 0, seed = 1 } = options;
  const hub = { url: parseHubUrl(options.hubUrl), ca: options.ca ?? null };
  const tally = options.tallyFile === undefined ? null : new Tally(options.tallyFile);
  const surroundings = { hub, token, historyMinutes, tally, bootId: randomUUID() };
  const lostSince = Date.now() / 1000 - LOST_SECONDS_AGO;
  const log = fleetLog(options.log);
  const plans = options.mixed ? mixedFleet(hosts) : uniformFleet(hosts, gpusPerHost, options.idle);
  const agents = plans.map((plan, index) => {
    const notices = new Notices((line) => log(line.replaceAll(plan.name, "a made-up host")));
    return new SimulatedAgent(
      new MadeUpHost(plan, seed, lostSince),
      { ...surroundings, isTimed: index < TIMED_HOSTS },
      notices,
    );
  });
  let stopped = false;
  const stopAll = (): void => {
    stopped = true;
    for (const agent of agents) agent.stop();
  };
  const run = async (): Promise<void> => {
    const runs: Promise<void>[] = [];
    for (const agent of agents) {
      if (stopped) break;
      const running = agent.run();
      running.catch(stopAll);
      if (runs.push(running) % ARRIVALS.hosts === 0) await sleep(ARRIVALS.milliseconds);
    }
    await Promise.allSettled(runs);
    await Promise.all(runs);
  };
  const tallying = tally ? setInterval(() => tally.write(), 1000) : undefined;
  const finished = run().finally(() => {
    clearInterval(tallying);
    tally?.write();
  });
  const settled = finished.catch(() => {});
  return {
    finished,
    stop() {
      stopAll();
      return settled;
    },
  };
}

/** A thousand hosts meet the same trouble together, and it is told once. */
function fleetLog(write: SimulationOptions["log"]): (line: string) => void {
  const saidAt = new Map<string, number>();
  return (line) => {
    if (performance.now() < (saidAt.get(line) ?? Number.NEGATIVE_INFINITY) + QUIET_MILLISECONDS) return;
    saidAt.set(line, performance.now());
    write?.(line);
  };
}
