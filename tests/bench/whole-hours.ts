import { setTimeout as sleep } from "node:timers/promises";
import { minuteOf } from "@warpwatch/model";
import pg from "pg";
import { sum } from "../support/cost";
import { until } from "../support/wait";
import { ROLLUP_TABLES, SECONDS_TABLE, tableBytes } from "./disk";
import { storedTotals, valuesIn } from "./losses";
import { GPUS_PER_HOST } from "./options";
import { type Rig, startRig } from "./rig";
import { prometheusBytes, type Trace, tracesOf, victoriaBytes } from "./rival-disks";
import { storedSeries } from "./stored";
import { cpuOf } from "./window";

const MOST_HOSTS = 24;
/** The span of a block of Prometheus's. */
const MINUTES = 120;
/** An hour is rolled up from about a minute after its end. */
const SETTLING_SECONDS = 70;
const ROLLUP_ROUNDS = 3;

export type WholeHours = Awaited<ReturnType<typeof measureWholeHours>>;

async function untilRolledUp(client: pg.Client, end: number): Promise<void> {
  const marks = "SELECT FROM telemetry.stale_hours WHERE minute < $1 LIMIT 1";
  await until("the hours to be rolled up", async () => (await client.query(marks, [end])).rowCount === 0, 120);
}

/** The hosts send their past newest first. The oldest minute or two are cut short by their start. */
async function untilStored(client: pg.Client, hosts: number, start: number, end: number): Promise<void> {
  const count = "SELECT count(*)::int FROM telemetry.seconds WHERE minute >= $1 AND minute < $2";
  const from = start + 3;
  const due = (end - from) * hosts * (GPUS_PER_HOST + 1);
  await until("the past", async () => (await client.query(count, [from, end])).rows[0].count === due, 240);
  await sleep(3000);
}

/** CPU milliseconds of hub and PostgreSQL for one series' hour, found by marking the hours again as late data would. */
async function rollupCost(rig: Rig, client: pg.Client, end: number): Promise<number> {
  const mark = `INSERT INTO telemetry.stale_hours
                SELECT DISTINCT series_id, minute / 60 * 60 FROM telemetry.seconds WHERE minute < $1`;
  const spent = { milliseconds: 0, hours: 0 };
  for (let round = 0; round < ROLLUP_ROUNDS; round++) {
    spent.hours += (await client.query(mark, [end])).rowCount ?? 0;
    const before = sum(Object.values(cpuOf(rig)));
    await untilRolledUp(client, end);
    spent.milliseconds += sum(Object.values(cpuOf(rig))) - before;
  }
  return spent.milliseconds / spent.hours;
}

/**
 * Rollups exist only for hours that have ended, and a rival's files are at their best only once compacted. So a few
 * hosts send their last two whole hours to a hub of their own, and the rivals are given the very same values.
 */
export async function measureWholeHours(fleetHosts: number) {
  const hosts = Math.min(MOST_HOSTS, fleetHosts);
  const end = 60 * Math.floor((Date.now() / 1000 - SETTLING_SECONDS) / 3600);
  const start = end - MINUTES;
  const simulatorArgs = ["--history-minutes", `${minuteOf(Date.now() / 1000) - start}`];
  const rig = await startRig({ hosts, pages: false, simulatorArgs });
  const { url } = rig.postgres;
  const client = new pg.Client(url).on("error", () => {});
  try {
    rig.browsers.close();
    await client.connect();
    await untilStored(client, hosts, start, end);
    await rig.simulator.stop();
    await untilRolledUp(client, end);
    const rollupMilliseconds = await rollupCost(rig, client, end);
    await rig.hub().stop();

    // A fleet that runs writes each summary once, where this one has written it many times.
    await client.query(`VACUUM FULL ${ROLLUP_TABLES.join(", ")}`);
    const bytes = await tableBytes(url);
    const totals = await storedTotals(url);
    const rolledUp = (await client.query("SELECT max(minute) + 60 AS end FROM telemetry.hours")).rows[0].end;
    async function* traces(): AsyncGenerator<Trace> {
      // Moved to fill one block of Prometheus's, within one day.
      for await (const series of storedSeries(url, start, end)) yield* tracesOf(series, -60 * (start % MINUTES));
    }
    return {
      gpus: hosts * GPUS_PER_HOST,
      rollupMilliseconds,
      seconds: (bytes.get(SECONDS_TABLE) ?? Number.NaN) / valuesIn(totals),
      rollups: sum(ROLLUP_TABLES.map((table) => bytes.get(table) ?? Number.NaN)) / valuesIn(totals, rolledUp),
      prometheus: await prometheusBytes(traces()),
      victoriaMetrics: await victoriaBytes(traces()),
    };
  } finally {
    await client.end();
    await rig.stop();
  }
}
