// The hub's benchmark. docs/performance.md has the method.
import { prepareEnding } from "./ending";
import { measureGrowth } from "./growth";
import { measureLosses } from "./losses";
import { readOptions } from "./options";
import { measureReturn } from "./outage";
import { Report } from "./report";
import { type Rig, startRig } from "./rig";
import { ratioFigure } from "./rivals";
import { runSteadyPart } from "./steady";
import { sleepUntil } from "./window";

const options = readOptions();
const { stages } = options;
const report = new Report(options);
const end = prepareEnding();

async function runFleet(rig: Rig): Promise<void> {
  const { contests, cost } = await runSteadyPart(rig, options, report);
  const hasOutage = stages.includes("outage");
  const checkLosses = (through: number) =>
    report.stage("The database against the tally", 15, async () => report.add(await measureLosses(rig, through)));
  if (!hasOutage) await checkLosses(rig.startedAt);
  await rig.hub().stop();
  const stoppedAt = Date.now();

  // Stages with a hub of their own use the time for which this one is stopped.
  if (stages.includes("growth") && cost) {
    await report.stage("A tenth of the fleet", 9, async () => report.add(...(await measureGrowth(options, cost))));
  }
  report.add(...contests.map((contest) => ratioFigure(contest, undefined)));

  if (hasOutage) {
    await sleepUntil(stoppedAt + options.outageMinutes * 60_000);
    const returnedAt = Date.now();
    await report.stage("The hub returns", 6, () => measureReturn(rig, stoppedAt, report));
    await checkLosses(returnedAt);
  }
}

let finishing: Promise<never> | undefined;
function finish(status: number): Promise<never> {
  if (!finishing) report.printTable();
  finishing ??= end(status);
  return finishing;
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => finish(130));
// What a stage that overran leaves behind must not end the others.
process.on("uncaughtException", (error) => finishing ?? report.fail("Outside any stage", error));

if (stages.some((stage) => stage !== "disk" && stage !== "history")) {
  const rig = await report.stage(`${options.hosts} hosts arrive`, 7, () => startRig(options));
  if (rig) await runFleet(rig).catch((error) => report.fail("The fleet", error));
  await rig?.stop();
}
await finish(report.hasMissed ? 1 : 0);
