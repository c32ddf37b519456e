import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacksPostgres } from "../../support/postgres";
import { cleanUp } from "../../support/processes";
import { lacksRedis } from "../../support/redis";
import { audit } from "./audit";
import { type Made, play } from "./play";
import { describeFault, drawSchedule, faultKinds, type Pace } from "./schedule";
import { type Site, startSite } from "./site";

/** `npm run test:faults` sets both. */
const minutes = Number(process.env.WARPWATCH_TEST_FAULT_MINUTES ?? 0);
const seed = Number(process.env.WARPWATCH_TEST_SEED ?? 4680);

const isLong = minutes > 0;
const pace: Pace = isLong
  ? { seconds: 60 * minutes, secondsPerFault: 5, secondsPerRun: 8, longestSeconds: 8, lastingShare: 0.15 }
  : { seconds: faultKinds.length * 1.25, secondsPerFault: 1.25, secondsPerRun: 5, longestSeconds: 3, lastingShare: 0 };
const schedule = drawSchedule(seed, pace);

test("a schedule follows from its seed, and has every kind of fault", () => {
  expect(drawSchedule(seed, pace)).toEqual(schedule);
  expect(drawSchedule(seed + 1, pace)).not.toEqual(schedule);
  const kinds = new Set(schedule.faults.map(({ part, harm }) => `${harm} ${part}`));
  expect(kinds.size).toBe(Math.min(faultKinds.length, schedule.faults.length));
});

describe.skipIf(lacksPostgres() || lacksRedis())("after a fault run", () => {
  let site: Site;
  let made: Made;

  beforeAll(
    async () => {
      if (isLong) console.log([`Seed ${seed}`, ...schedule.faults.map(describeFault)].join("\n"));
      site = await startSite(isLong ? 4 : 2, !isLong);
      made = await play(site, schedule);
      if (isLong) console.log(describeMade(made));
    },
    (pace.seconds + 900) * 1000,
  );
  afterAll(async () => {
    await cleanUp();
    await site?.postgres.stop();
  });

  test("every sample, event, run and result is there exactly once", async () => {
    expect(made.runs.filter(({ id }) => id).length).toBeGreaterThan(3);
    expect(await audit(site, made)).toEqual([]);
  });

  test("the audit finds a row that is lost, and one that is doubled", async () => {
    await site.postgres.query(`
      DELETE FROM telemetry.seconds WHERE (series_id, minute) =
        (SELECT series_id, minute FROM telemetry.seconds JOIN series ON id = series_id WHERE gpu_id <> '' LIMIT 1);
      INSERT INTO events SELECT host_id, 'again', sequence, at, kind, gpu_id, data FROM events WHERE kind = 'xid' LIMIT 1;
      DELETE FROM runs WHERE id = '${made.runs.find(({ id }) => id)?.id}';
      INSERT INTO probe_results SELECT (jsonb_populate_record(result_row, '{"id": "again"}')).*
        FROM probe_results AS result_row LIMIT 1`);
    const kinds = [
      /reading \d+ is lost/,
      /Xid \d+ is there 2 times/,
      /^The run .* is lost/,
      /result "\w+" is there 2 times/,
    ];
    expect(await audit(site, made)).toEqual(expect.arrayContaining(kinds.map((kind) => expect.stringMatching(kind))));
  });
});

function describeMade({ hosts, runs }: Made) {
  const sum = (count: (host: Made["hosts"][number]) => number) => hosts.reduce((total, host) => total + count(host), 0);
  const answered = `${runs.filter(({ id }) => id).length} runs were granted, in ${runs.length} requests`;
  return `${sum(({ readingCount }) => readingCount)} samples and ${sum(({ xids }) => xids.length)} Xids were made; ${answered}.`;
}
