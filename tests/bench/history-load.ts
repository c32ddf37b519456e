import {
  emptyBlock,
  encodeBlock,
  gpuMetrics,
  hostMetrics,
  layoutOf,
  setRow,
  toRow,
  usagePartSchema,
} from "@warpwatch/model";
import { floorTo, hourStart, MINUTES_PER_DAY, partitionMinutes, type Span, type Store } from "@warpwatch/store";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";
import { usageEvent } from "../support/usage";
import { GPUS_PER_HOST } from "./options";

/** Charts read seconds only for the last hour or two, and a week of them would take minutes to load. */
export const HOURS_OF_SECONDS = 6;

/** What is really simulated, encoded and rolled up. The rest of the history is copies of its rows. */
const PATTERN = { hosts: 3, minutes: 120, start: 29_970_000 };
const SERIES_PER_HOST = GPUS_PER_HOST + 1;
const USERS_PER_HOST = 4;
const STRETCH_SECONDS = 300;

export const gpuIdOf = (host: number, gpu: number) => `GPU-${host}-${gpu}`;
const range = (count: number) => [...Array(count).keys()];

/** Hosts are numbered from 1. Each has its GPUs' series and then its own. */
async function addFleet({ prisma }: Store, hosts: number) {
  const ids = range(hosts).map((at) => `${at + 1}`);
  await prisma.host.createMany({
    data: ids.map((id, at) => ({
      id,
      name: `host-${id}`,
      secretHash: id,
      labels: { rack: `r${at % 10}` },
      declared: {},
    })),
  });
  const gpuIdsOf = (hostId: string) => [...range(GPUS_PER_HOST).map((gpu) => gpuIdOf(Number(hostId), gpu)), ""];
  await prisma.series.createMany({
    data: ids.flatMap((hostId) => gpuIdsOf(hostId).map((gpuId) => ({ hostId, gpuId }))),
  });
}

function blocksOf(host: MadeUpHost, hostNumber: number, minute: number) {
  const own = emptyBlock(minute, layoutOf(hostMetrics));
  const gpus = range(GPUS_PER_HOST).map(() => emptyBlock(minute, layoutOf(gpuMetrics)));
  for (let second = minute * 60; second < minute * 60 + 60; second++) {
    const sample = host.sampleAt(second);
    setRow(own, second, toRow(hostMetrics, sample.host));
    // Verdicts are the agent's to add. Any flags will do.
    const withVerdict = sample.gpus.map((gpu) => ({ ...gpu, verdictFlags: gpu?.utilizationPercent ? 64 : 1 }));
    for (const [at, block] of gpus.entries()) setRow(block, second, toRow(gpuMetrics, withVerdict[at]));
  }
  return [...gpus, own].map((block, at) => {
    const gpuId = block === own ? null : gpuIdOf(hostNumber, at);
    return { gpuId, minute, data: Buffer.from(encodeBlock(block)) };
  });
}

async function makePattern({ prisma, telemetry }: Store) {
  for (const [at, plan] of uniformFleet(PATTERN.hosts, GPUS_PER_HOST).entries()) {
    const host = new MadeUpHost(plan, 1, 0);
    const blocks = range(PATTERN.minutes).flatMap((minute) => blocksOf(host, at + 1, PATTERN.start + minute));
    await telemetry.ingest([{ hostId: `${at + 1}`, blocks, spool: null, refusedCount: 0 }]);
  }
  const end = PATTERN.start + PATTERN.minutes;
  while ((await telemetry.rollUpHours(end)) || (await telemetry.rollUpFleet(end)));
  await prisma.$executeRaw`DO $$ DECLARE tier text; BEGIN
    CREATE SCHEMA pattern;
    FOREACH tier IN ARRAY ARRAY['seconds', 'minutes', 'hours', 'fleet'] LOOP
      EXECUTE format('CREATE TABLE pattern.%1$I AS TABLE telemetry.%1$I; TRUNCATE telemetry.%1$I', tier);
    END LOOP;
    CREATE TABLE pattern.loaded (minute integer);
  END $$`;
}

async function makeRoom({ prisma }: Store, { from, to }: Span) {
  for (const [tier, minutes] of Object.entries(partitionMinutes)) {
    for (let start = floorTo(from, minutes); start <= to; start += minutes) {
      const name = `${tier}_${new Date(start * 60_000).toISOString().slice(0, 10).replaceAll("-", "")}`;
      await prisma.$executeRaw`SELECT telemetry.attach_partition(${tier}, ${name}, ${start}::int, ${start + minutes}::int)`;
    }
  }
}

const PATTERN_SERIES = PATTERN.hosts * SERIES_PER_HOST;
const patternMinute = (minute: number) => PATTERN.start + (minute % PATTERN.minutes);

/** A minute at a time, as uploads come: a series' rows lie far apart. A block names its minute after its version. */
async function copySeconds({ prisma }: Store, minute: number) {
  await prisma.$executeRaw`
    INSERT INTO telemetry.seconds
    SELECT id, ${minute}::int, overlay(data PLACING int4send(${minute}::int) FROM 2)
    FROM series JOIN pattern.seconds ON series_id = (id - 1) % ${PATTERN_SERIES}::int + 1
    WHERE minute = ${patternMinute(minute)}::int ORDER BY hashtext(host_id), id ON CONFLICT DO NOTHING`;
}

/** An hour at a time, as rollups write them. Series 0, the fleet's, follows itself. */
async function copyHour({ prisma }: Store, hour: number) {
  await prisma.$executeRaw`
    WITH copy AS (SELECT id, (id - 1) % ${PATTERN_SERIES}::int + 1 AS series_id, ${patternMinute(hour)}::int AS minute
                  FROM (SELECT id FROM series UNION ALL SELECT 0) AS every),
    packs AS (INSERT INTO telemetry.minutes SELECT id, ${hour}::int, data
              FROM copy JOIN pattern.minutes USING (series_id, minute) ORDER BY id ON CONFLICT DO NOTHING)
    INSERT INTO telemetry.hours SELECT id, ${hour}::int, metrics, counts, minima, means, maxima
    FROM copy JOIN pattern.hours USING (series_id, minute) ORDER BY id ON CONFLICT DO NOTHING`;
}

async function copyFleet({ prisma }: Store, { from, to }: Span) {
  await prisma.$executeRaw`
    INSERT INTO telemetry.fleet SELECT 0, copy, samples, metrics, gpus, readings
    FROM generate_series(${from}::int, ${to - 1}::int) AS copy
    JOIN pattern.fleet ON minute = ${PATTERN.start}::int + copy % ${PATTERN.minutes}::int
    ORDER BY copy ON CONFLICT DO NOTHING`;
}

/** Each host has new users every day, out of 200, so that a month has many rows to add up. */
async function addUsageSums({ prisma }: Store, day: number, to: number) {
  await prisma.$executeRaw`
    INSERT INTO usage_sums
    SELECT span, second, id, 'model ' || id::int % 5, place > 0,
      CASE WHEN place > 0 THEN 'user' || (id::int * 7 + second / 86400 * 4 + place) % 200 ELSE '' END,
      span * 1.6, span * 1.6, span * 500, ARRAY[0, span * 0.2, span * 0.1, 0, 0, span * 0.3, span, 0]
    FROM unnest(ARRAY[3600, 86400]) AS span,
      generate_series(${day * 60}::bigint, ${Math.min(to, day + MINUTES_PER_DAY) * 60 - 1}::bigint, span) AS second,
      hosts, generate_series(0, ${USERS_PER_HOST}::integer) AS place
    ORDER BY second ON CONFLICT DO NOTHING`;
}

/** Stores every GPU's usage in the five minutes before `to`, as uploads would. */
function commitStretch({ telemetry }: Store, hosts: number, to: number) {
  const partOf = (host: number, pid: number) => {
    const { gpuId, data } = usageEvent(gpuIdOf(host, pid), to, "busy", { pid, user: `user${pid % USERS_PER_HOST}` });
    return { ...usagePartSchema.parse(data), gpuId, from: to - STRETCH_SECONDS, to };
  };
  const deliveries = range(hosts).map((at) => {
    const usage = range(GPUS_PER_HOST).map((pid) => partOf(at + 1, pid));
    return { hostId: `${at + 1}`, blocks: [], spool: null, usage, refusedCount: 0 };
  });
  return telemetry.ingest(deliveries);
}

/** Fills the tiers up to now, as a fleet would have left them. A database that was loaded before is topped up. */
export async function loadHistory(store: Store, hosts: number, days: number): Promise<void> {
  const { prisma } = store;
  const found = await prisma.host.count();
  if (found > 0 && found !== hosts) throw new Error(`The kept history has ${found} hosts. Remove its folder.`);
  if (found === 0) {
    await addFleet(store, hosts);
    await makePattern(store);
  }
  const [{ loaded }] = await prisma.$queryRaw<[{ loaded: number }]>`
    SELECT coalesce(max(minute), 0) AS loaded FROM pattern.loaded`;
  const to = Math.floor(Date.now() / 60_000);
  const from = Math.max(loaded, hourStart(to - days * MINUTES_PER_DAY));
  await makeRoom(store, { from, to });
  for (let hour = hourStart(from); hour < hourStart(to); hour += 60) await copyHour(store, hour);
  for (let minute = Math.max(from, to - HOURS_OF_SECONDS * 60); minute < to; minute++) await copySeconds(store, minute);
  await copyFleet(store, { from, to });
  for (let day = floorTo(from, MINUTES_PER_DAY); day < to; day += MINUTES_PER_DAY) await addUsageSums(store, day, to);
  // Reports read parts only for the hour that is open.
  const firstEnd = floorTo(Math.max(from, hourStart(to) - 60) * 60, STRETCH_SECONDS) + STRETCH_SECONDS;
  for (let end = firstEnd; end <= to * 60; end += STRETCH_SECONDS) await commitStretch(store, hosts, end);
  await prisma.$executeRaw`
    WITH rolled_up AS (DELETE FROM telemetry.stale_hours WHERE minute < ${hourStart(to)}::int),
      open AS (INSERT INTO telemetry.stale_hours SELECT id, ${hourStart(to)}::int FROM series ON CONFLICT DO NOTHING)
    INSERT INTO pattern.loaded VALUES (${to}::int)`;
}
