import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN } from "../support/api";
import { sum } from "../support/cost";
import { prepareFeed } from "./feeder";
import { latencyFigures } from "./latency";
import { followMemory, peakFigure, peakMemoryOf, trendFigure } from "./memory";
import { GPUS_PER_HOST, type Options } from "./options";
import { measureFleetPage } from "./page";
import { aside, type Report } from "./report";
import type { Rig } from "./rig";
import { type Contest, contestFigures, prometheus, runContest, victoriaMetrics } from "./rivals";
import { describeWindow, measureWindow, WARM_UP_SECONDS } from "./window";

/** Two cores cannot carry the scrapers and a browser at once, so they take turns, for these shares of the run. */
const SHARES = { rival: 1 / 6, page: 1 / 10 };
const MOST_RIVAL_MINUTES = 5;
const RIVALS = [
  ["prometheus", prometheus],
  ["victoria", victoriaMetrics],
] as const;

/** What shows that the hub did all of its work meanwhile. */
async function conditionsOf(rig: Rig): Promise<string> {
  const { connected, pages } = rig.browsers;
  const refused = sum((await rig.listHosts()).map(({ refusedCount }) => refusedCount));
  const lines = rig.hub().output().split("\n");
  const complaints = lines.filter((line) => /warn|error/i.test(line));
  for (const line of complaints.slice(-10)) console.error(line);
  return `${connected()} browsers' sockets; ${pages.served} pages served, ${pages.failed} failed; ${refused} blocks or events refused; ${complaints.length} warnings in the hub's log`;
}

async function warmUpAndContend(rig: Rig, { stages, minutes }: Options, report: Report): Promise<Contest[]> {
  const rivals = RIVALS.filter(([stage]) => stages.includes(stage));
  const length = Math.min(MOST_RIVAL_MINUTES, Math.ceil(SHARES.rival * minutes));
  const [feed] = await Promise.all([
    prepareFeed(rivals.length > 0 ? rig.hosts : 0, 60 * (length + 1)),
    sleep(WARM_UP_SECONDS * 1000),
  ]);
  const contests: Contest[] = [];
  for (const [, rival] of rivals) {
    await report.stage(`${rival.name} scrapes for ${length} min`, length + 4, async () => {
      const contest = await runContest(rig, rival, feed, length);
      contests.push(contest);
      report.add(...contestFigures(contest));
    });
  }
  return contests;
}

/** The fleet reports without a fault. After the scrapers' and the page's turns, the rest of the time is quiet. */
export async function runSteadyPart(rig: Rig, options: Options, report: Report) {
  const { stages, minutes } = options;
  const began = Date.now();
  const endMemory = followMemory(rig);
  const contests = await warmUpAndContend(rig, options, report);

  if (stages.includes("page") && options.pages) {
    const page = {
      url: rig.url,
      token: ADMIN_TOKEN,
      gpus: rig.hosts * GPUS_PER_HOST,
      seconds: SHARES.page * minutes * 60,
    };
    await report.stage("The fleet page in Chromium, with no scraper running", SHARES.page * minutes + 4, async () =>
      report.add(...(await measureFleetPage(page))),
    );
  }

  const left = Math.max(1, Math.round(minutes - (Date.now() - began) / 60_000));
  const quiet = await report.stage(`The hub alone for ${left} min`, left + 2, async () => {
    const window = await measureWindow(rig, left);
    report.add(
      aside("CPU of hub and Postgres, alone", describeWindow(window)),
      ...latencyFigures(rig, window, began + WARM_UP_SECONDS * 1000),
    );
    return window;
  });
  const readings = endMemory();
  const peak = await report.stage("Memory", 2, async () => {
    const mebibytes = peakMemoryOf(rig);
    report.add(peakFigure("Hub memory, peak", mebibytes), trendFigure(readings, (Date.now() - began) / 60_000));
    report.add(aside("Conditions", await conditionsOf(rig)));
    return mebibytes;
  });
  return { contests, cost: quiet && peak ? { cores: quiet.ours, peak } : undefined };
}
