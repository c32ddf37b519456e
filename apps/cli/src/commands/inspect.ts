import { isDriverVersion, limits, parseCapability } from "@warpwatch/model";
import { type Command, InvalidArgumentError } from "commander";
import { flag } from "../flags";
import { addHubClientFlags } from "../hub-flags";
import { readPaths } from "../inspect/files";
import { chooseMachines, type MachineFlags } from "../inspect/machines";
import { exitStatusOf, reportOf } from "../inspect/report";
import { describeErrors, describeReport } from "../inspect/text";
import { rootFlag } from "../root-flag";

function addCapabilities(text: string, earlier: string[] = []): string[] {
  const capabilities = new Set(earlier);
  for (const word of text.trim().split(/\s*[,;]\s*|\s+/)) {
    const capability = parseCapability(word);
    if (capability === null) throw new InvalidArgumentError("Give a compute capability, such as 9.0, 90 or sm_90.");
    capabilities.add(capability);
  }
  if (capabilities.size <= limits.targetsPerBinary) return [...capabilities];
  throw new InvalidArgumentError(`Give at most ${limits.targetsPerBinary} compute capabilities.`);
}

function parseDriver(text: string): string {
  const version = text.trim().replace(/^r/i, "");
  if (isDriverVersion(version)) return version;
  throw new InvalidArgumentError("Give the driver's version, such as 535 or 535.104.05, and not CUDA's.");
}

export function define(command: Command): void {
  command
    .argument("<path...>", "programs, libraries, objects, archives, or folders of them")
    .addOption(
      flag("--gpu <cc>", "a compute capability, such as 9.0; repeat it (default: this host's)").argParser(
        addCapabilities,
      ),
    )
    .addOption(flag("--driver <version>", "a driver's version, such as 535.104.05").argParser(parseDriver));
  addHubClientFlags(command, "judge for the GPUs of this hub's fleet")
    .addOption(rootFlag())
    .addOption(flag("--json", "print JSON"))
    .action(async (paths: string[], flags: MachineFlags & { json?: boolean }) => {
      const choice = await chooseMachines(flags);
      const report = reportOf(await readPaths(paths), choice);
      const text = flags.json ? JSON.stringify(report, null, 2) : describeReport(report);
      if (text) console.log(text);
      for (const line of describeErrors(report)) console.error(line);
      process.exitCode = exitStatusOf(report);
    });
}
