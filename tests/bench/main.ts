// The hub's benchmark. docs/performance.md has the method.

import { cleanUp } from "../support/processes";
import { diskFigures, wholeHoursFigure } from "./disk";
import { prepareEnding } from "./ending";
import { measureGrowth } from "./growth";
import { measureHistory } from "./history";
import { audit } from "./losses";
import { peakFigure } from "./memory";
import { GPUS_PER_HOST, readOptions } from "./options";
import { measureReturn } from "./outage";
import { aside, Report } from "./report";
import { type Rig, startRig } from "./rig";
import { ratioFigure } from "./rivals";
import { runSteadyPart } from "./steady";
import { measureWholeHours, type WholeHours } from "./whole-hours";
import { sleepUntil } from "./window";

const HISTORY = { gpus: 1000, days: 30 };

const options = readOptions();
const { stages } = options;
const report = new Report(options);
const end = prepareEnding();

async function runWholeHours(): Promise<WholeHours | undefined> {
  if (!stages.includes("disk")) return undefined;
  return report.stage("Two whole hours, into the hub and both rivals", 8, async () => {
    const hours = await measureWholeHours(options.hosts);
    const rollup = `${rollupCoresOf(hours).toFixed(3)} cores for the fleet (${hours.rollupMilliseconds.toFixed(2)} ms a series and hour)`;
    report.add(wholeHoursFigure(hours), aside("CPU of the hourly rollup", rollup));
    return hours;
  });
}

const rollupCoresOf = (hours: WholeHours) =>
  (hours.rollupMilliseconds * options.hosts * (GPUS_PER_HOST + 1)) / 3_600_000;

const runAudit = (rig: Rig, through: number) =>
  report.stage("The database against the simulator's tally", 10, async () => {
    const { losses, disk, peakMemory } = await audit(rig, through);
    if (stages.includes("outage"))
      report.add(peakFigure("Hub memory, peak with the backlog and its rollups", peakMemory));
    report.add(losses);
    return disk;
  });

async function runFleet(rig: Rig): Promise<void> {
  const { contests, cost } = await runSteadyPart(rig, options, report);
  const hasOutage = stages.includes("outage");
  let disk = hasOutage ? undefined : await runAudit(rig, rig.startedAt);
  const stoppedAt = Date.now();
  await rig.hub().stop();

  // Stages with a hub of their own use the time for which this one is stopped.
  const hours = await runWholeHours();
  report.add(...contests.map((contest) => ratioFigure(contest, hours && rollupCoresOf(hours))));
  if (stages.includes("growth") && cost) {
    await report.stage("A tenth of the fleet", 9, async () => report.add(...(await measureGrowth(options, cost))));
  }

  if (hasOutage) {
    await sleepUntil(stoppedAt + options.outageMinutes * 60_000);
    const returnedAt = Date.now();
    await report.stage("The hub returns", 6, () => measureReturn(rig, stoppedAt, report));
    disk = await runAudit(rig, returnedAt);
  }
  if (hours && disk) report.add(...diskFigures(hours, disk));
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
  // What a failed stage left would disturb the next.
  await cleanUp();
} else {
  await runWholeHours();
}
if (stages.includes("history")) {
  const history = {
    gpus: Math.min(HISTORY.gpus, options.hosts * GPUS_PER_HOST),
    days: HISTORY.days,
    keep: options.keepHistory,
  };
  await report.stage("Charts and reports of a month's history", 20, async () =>
    report.add(...(await measureHistory(history))),
  );
}
await finish(report.hasMissed ? 1 : 0);
