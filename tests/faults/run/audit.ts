import { isDeepStrictEqual } from "node:util";
import { gpuMetrics, groupBy, type MetricName, USAGE_EVENT } from "@warpwatch/model";
import { valuesIn } from "../../support/spool";
import { type Made, PROBES } from "./play";
import type { Site } from "./site";

type MadeOnHost = Made["hosts"][number];

/** Says which of `made` are not in `found` exactly once, and what else is. `optional` ones may be missing. */
function differences(what: string, made: unknown[], found: unknown[], optional: unknown[] = []): string[] {
  const [wanted, allowed, counts] = [made, optional, found].map((items) =>
    groupBy(items, (item) => JSON.stringify(item)),
  );
  return [...new Set([...wanted.keys(), ...counts.keys()])].flatMap((key) => {
    const count = counts.get(key)?.length ?? 0;
    if (count === 0) return allowed.has(key) ? [] : `${what} ${key} is lost`;
    if (!wanted.has(key) && !allowed.has(key)) return `${what} ${key} was never made`;
    return count > 1 ? `${what} ${key} is there ${count} times` : [];
  });
}

/** Against the driver's count of its readings, and for every metric against the agent's spool. */
async function auditSamples({ host, spool, readingCount }: MadeOnHost): Promise<string[]> {
  const { name, gpuId } = host.identity;
  const seconds = valuesIn(spool, gpuId, "powerWatts").map(([second]) => second);
  const stored = (metric: MetricName) => host.stored((seconds[0] ?? 0) - 60, (seconds.at(-1) ?? 0) + 1, metric);

  const readings = (await stored("powerWatts")).map(([, watts]) => Math.round(10 * watts));
  const taken = Array.from({ length: readingCount }, (_, index) => index + 1);
  const inTime = readings.filter((reading) => reading <= readingCount);
  const problems = differences(`${name}'s reading`, taken, inTime, host.readingsAtKills);
  if (
    !isDeepStrictEqual(
      readings,
      readings.toSorted((a, b) => a - b),
    )
  )
    problems.push(`${name}'s readings are out of order`);
  // A reading that missed its second is left out, and the agent says so: that second has no value.
  const spooledSeconds = spool.reduce((sum, { seconds }) => sum + seconds, 0);
  const lateCount = spooledSeconds - seconds.length;
  const lost = problems.filter((problem) => problem.endsWith("lost"));
  const unexplained = lost.length > lateCount ? problems : problems.filter((problem) => !lost.includes(problem));

  for (const { name: metric } of gpuMetrics) {
    const spooled = [...new Map(valuesIn(spool, gpuId, metric))];
    unexplained.push(...differences(`${name}'s ${metric}`, spooled, await stored(metric)));
  }
  return unexplained;
}

/** Xids against what was planted in the kernel's log, and all events against the spool. */
async function auditEvents({ postgres }: Site, { host, spool, xids }: MadeOnHost): Promise<string[]> {
  const { name } = host.identity;
  const stored = await postgres.query(
    `SELECT sequence::int, kind, data FROM events JOIN hosts ON hosts.id = host_id WHERE name = '${name}'`,
  );
  const spooled = spool.flatMap(({ events }) => events).filter(({ kind }) => kind !== USAGE_EVENT);
  const through = spool.at(-1)?.position ?? 0;
  const keyOf = ({ sequence, kind }) => [sequence, kind];
  const storedXids = stored.filter(({ kind }) => kind === "xid").map(({ data }) => data.pid);
  return [
    ...differences(`${name}'s Xid`, xids, storedXids),
    ...differences(
      `${name}'s event`,
      spooled.map(keyOf),
      stored.filter(({ sequence }) => sequence <= through).map(keyOf),
    ),
  ];
}

/** A run that was asked for and not answered may be missing. */
async function auditRuns({ postgres }: Site, { runs, hosts, cronTimes }: Made): Promise<string[]> {
  const tasks = await postgres.query(
    `SELECT run_id AS id, trigger, (spec->>'deadlineSeconds')::int AS deadline, name
     FROM runs JOIN run_tasks ON run_id = runs.id JOIN hosts ON hosts.id = host_id`,
  );
  const names = hosts.map(({ host }) => host.identity.name);
  const of = (wanted: string) => tasks.filter(({ trigger }) => trigger === wanted);
  const partsOf = (some: Made["runs"]) => some.flatMap((run) => names.map((name) => [run.deadlineSeconds, name]));
  const requested = of("request").map(({ deadline, name }) => [deadline, name]);
  const cronRuns = new Set(of("cron").map(({ id }) => id)).size;
  // The last time may have come too late, and one at which the run before was unfinished is left out.
  const isCronRight = cronRuns <= cronTimes && (cronRuns > 0 || cronTimes < 2);
  return [
    ...differences("The run", partsOf(runs), requested, partsOf(runs.filter(({ id }) => id === null))),
    ...differences(
      "The run on joining of",
      names,
      of("join").map(({ name }) => name),
    ),
    ...(isCronRight ? [] : [`The schedule made ${cronRuns} runs of ${cronTimes} times`]),
  ];
}

/** Every probe has one result, and was run once, unless its agent was killed during it. */
async function auditResults({ postgres }: Site, { host, spool }: MadeOnHost): Promise<string[]> {
  const { name } = host.identity;
  const tasks = await postgres.query(
    `SELECT run_id AS id, state, reason, passed_count + failed_count + skipped_count AS count,
       array(SELECT probe FROM probe_results r WHERE (r.run_id, r.host_id) = (t.run_id, t.host_id)) AS probes
     FROM run_tasks t JOIN hosts ON hosts.id = host_id WHERE name = '${name}'`,
  );
  const ends = spool.flatMap(({ events }) => events).filter(({ kind }) => kind === "probe-end");
  const runsWith = (outcome: string) =>
    ends.filter(({ data }) => data.outcome === outcome).map(({ data }) => data.runId);
  const cutShort = runsWith("interrupted").slice(0, host.readingsAtKills.length);
  const finished = runsWith("finished");
  return [
    ...differences(
      `${name}'s probe in`,
      [],
      finished,
      tasks.map(({ id }) => id),
    ),
    ...tasks.flatMap(({ id, state, reason, count, probes }) => {
      const mayLack = state === "interrupted" && cutShort.includes(id);
      return [
        ...(state === "done" || mayLack ? [] : [`${name}'s part of ${id} is ${state}: ${reason}`]),
        ...(count === probes.length ? [] : [`${name}'s part of ${id} counts ${count} of ${probes.length} results`]),
        ...differences(`In ${id}, ${name}'s result`, PROBES, probes, mayLack ? PROBES : []),
      ];
    }),
  ];
}

function auditProcesses({ hubs }: Site, { crashed }: Made): string[] {
  const logged = hubs.flatMap(({ lives }) => lives.flatMap(({ stderr }) => stderr.split("\n")));
  // An entry of the audit log that the database cannot take goes to the hub's own log instead, by design.
  const errors = logged.filter((line) => line.includes('"level":"error"') && !line.includes("write to the audit log"));
  return [
    ...crashed.map(({ stderr }) => `A process ended by itself: ${stderr.slice(-2000)}`),
    ...errors.map((line) => `A hub logged ${line}`),
  ];
}

/** Everything that is not there exactly once, in words. */
export async function audit(site: Site, made: Made): Promise<string[]> {
  const ofHosts = made.hosts.flatMap((host) => [auditSamples(host), auditEvents(site, host), auditResults(site, host)]);
  return (await Promise.all([auditProcesses(site, made), auditRuns(site, made), ...ofHosts])).flat();
}
