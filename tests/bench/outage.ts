import { setTimeout as sleep } from "node:timers/promises";
import { minuteOf } from "@warpwatch/model";
import type { Figure } from "./figures";
import { GPUS_PER_HOST } from "./options";
import type { Report } from "./report";
import type { Rig } from "./rig";

const POLL_MILLISECONDS = 2000;

function timeFigure(measure: string, since: number, mostSeconds: number): Figure {
  const seconds = (Date.now() - since) / 1000;
  return {
    measure,
    measured: `${seconds.toFixed(1)} s`,
    target: `within ${mostSeconds} s`,
    met: seconds <= mostSeconds,
  };
}

/** Hosts send their backlog in order, so this also covers the minute in which the hub stopped. */
async function backlogStored({ postgres, hosts }: Rig, stoppedAt: number, startedAt: number): Promise<void> {
  const [from, to] = [minuteOf(stoppedAt / 1000) + 1, minuteOf(startedAt / 1000)];
  const due = (to - from) * hosts * (GPUS_PER_HOST + 1);
  const count = `SELECT count(*)::int FROM telemetry.seconds WHERE minute >= ${from} AND minute < ${to}`;
  while ((await postgres.query(count))[0].count < due) await sleep(POLL_MILLISECONDS);
}

/** Starts the stopped hub again. Both times run from the start of its process. */
export async function measureReturn(rig: Rig, stoppedAt: number, report: Report): Promise<void> {
  const startedAt = Date.now();
  const after = `after an outage of ${((startedAt - stoppedAt) / 60_000).toFixed(1)} min`;
  await rig.restartHub();
  const outcomes = await Promise.allSettled([
    rig.allLive(startedAt).then(() => report.add(timeFigure(`All hosts live, ${after}`, startedAt, 30))),
    backlogStored(rig, stoppedAt, startedAt).then(() =>
      report.add(timeFigure(`Backlog stored, ${after}`, startedAt, 120)),
    ),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
