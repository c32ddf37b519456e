import { limits } from "@warpwatch/model";
import { startSimulation } from "@warpwatch/simulator";
import type { Command } from "commander";
import { flag, wholeNumber } from "../flags";
import { addHubFlags, type HubFlags, hubAddressOf } from "../hub-flags";

interface Flags extends HubFlags {
  token: string;
  hosts: number;
  gpus: number;
  mixed?: boolean;
  idle?: boolean;
  historyMinutes: number;
  seed: number;
  tally?: string;
}

export function define(command: Command): void {
  addHubFlags(command)
    .addOption(flag("--token <token>", "an enrolment token").makeOptionMandatory())
    .addOption(flag("--hosts <count>", "how many hosts").argParser(wholeNumber(1, 20_000)).makeOptionMandatory())
    .addOption(flag("--gpus <count>", "GPUs in each host").argParser(wholeNumber(0, limits.gpusPerHost)).default(8))
    .addOption(flag("--mixed", "the demo's fleet of many kinds of host, in place of --gpus"))
    .addOption(flag("--idle", "run no made-up jobs, so that probes need not wait").conflicts("mixed"))
    .addOption(
      flag("--history-minutes <count>", "also make up this much of the past")
        .argParser(wholeNumber(0, 10_080))
        .default(0),
    )
    .addOption(
      flag("--seed <number>", "the same seed gives the same fleet and values")
        .argParser(wholeNumber(0, 2 ** 31 - 1))
        .default(1),
    )
    .addOption(flag("--tally <file>", "write counts and checksums of the values made, as JSON lines"))
    .action(async (flags: Flags) => {
      const { url, ca } = hubAddressOf(flags);
      const { token, hosts, gpus, mixed, idle, historyMinutes, seed } = flags;
      const simulation = startSimulation({
        hubUrl: url.href,
        ca,
        token,
        hosts,
        gpusPerHost: gpus,
        mixed,
        idle,
        historyMinutes,
        seed,
        tallyFile: flags.tally,
        log: console.error,
      });
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void simulation.stop());
      console.log(`Simulating ${hosts} made-up ${hosts === 1 ? "host" : "hosts"}. Ctrl+C stops.`);
      await simulation.finished;
      process.exit(0);
    });
}
