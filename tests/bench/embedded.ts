// `npm run bench:embedded -- HOSTS…`: what fleets cost the embedded database. docs/storage.md draws the limit from it.
import { setTimeout as sleep } from "node:timers/promises";
import { rowsOf } from "@warpwatch/agent/reporter";
import { emptyBlock, encodeBlock, gpuMetrics, hostMetrics, layoutOf, minuteOf, setRow } from "@warpwatch/model";
import { hourStart, openStore, type Store } from "@warpwatch/store";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";
import { readOrEmpty, residentMebibytes } from "../support/cost";
import { type HubProcess, startHubProcess } from "../support/hub-process";
import { childrenOf } from "../support/postgres";
import { cleanUp, repositoryRoot, startWarpwatch } from "../support/processes";
import { silentLog } from "../support/shared-postgres";
import { until } from "../support/wait";

const GPUS_PER_HOST = 8;
/** The hosts of the made-up hour repeat these few. */
const PATTERNS = 8;
const MINUTES_PER_UPLOAD = 20;
const DEADLINE_SECONDS = 900;

const hour = hourStart(minuteOf(Date.now() / 1000)) - 120;

/** By minute, the host's own block and then its GPUs'. */
function madeUpHour(host: MadeUpHost): Buffer[][] {
  return Array.from({ length: 60 }, (_, offset) => {
    const minute = hour + offset;
    const blocks = [hostMetrics, ...host.facts.gpus.map(() => gpuMetrics)].map((metrics) =>
      emptyBlock(minute, layoutOf(metrics)),
    );
    for (let second = minute * 60; second < (minute + 1) * 60; second++) {
      const rows = rowsOf(host.facts, host.sampleAt(second));
      [rows.host, ...rows.gpus.map(([, row]) => row)].forEach((row, at) => void setRow(blocks[at], second, row));
    }
    return blocks.map((block) => Buffer.from(encodeBlock(block)));
  });
}

const patterns = uniformFleet(PATTERNS, GPUS_PER_HOST).map((plan) => madeUpHour(new MadeUpHost(plan, 1, 0)));

async function storeHour(store: Store): Promise<void> {
  const hosts = await store.prisma.host.findMany({ include: { series: { orderBy: { gpuId: "asc" } } } });
  for (let from = 0; from < 60; from += MINUTES_PER_UPLOAD) {
    for (const [index, { id, series }] of hosts.entries()) {
      const minutes = patterns[index % PATTERNS].slice(from, from + MINUTES_PER_UPLOAD);
      const blocks = minutes.flatMap((ofMinute, offset) =>
        series.map(({ gpuId }, at) => ({ gpuId: gpuId || null, minute: hour + from + offset, data: ofMinute[at] })),
      );
      await store.telemetry.ingest([{ hostId: id, blocks, spool: null, refusedCount: 0 }]);
    }
  }
}

/** Asks seldom, since asking costs the database too. */
async function rolledUp({ prisma }: Store): Promise<void> {
  await until(
    "the rollups",
    async () => {
      await sleep(3000);
      const [{ due }] = await prisma.$queryRaw<[{ due: boolean }]>`
        SELECT EXISTS (SELECT FROM telemetry.stale_hours WHERE minute = ${hour})
            OR EXISTS (SELECT FROM telemetry.stale_fleet WHERE minute < ${hour + 60}) AS due`;
      return !due;
    },
    DEADLINE_SECONDS,
  );
}

async function startFleet({ url, api }: HubProcess, store: Store, hosts: number) {
  const { token } = await api.post("/enrolment-tokens", {});
  const simulator = startWarpwatch(["simulate", "--hub", url, "--hosts", `${hosts}`], { WARPWATCH_TOKEN: token });
  const series = hosts * (1 + GPUS_PER_HOST);
  await until("each host's first upload", async () => (await store.prisma.series.count()) === series, DEADLINE_SECONDS);
  return simulator;
}

async function measure(hosts: number): Promise<Record<string, number>> {
  const hub = await startHubProcess({ args: ["--keep-backups", "0"] });
  const store = await openStore({ dataFolder: hub.data, packageRoot: repositoryRoot, log: silentLog, attach: true });
  const [pid] = childrenOf(hub.running.child.pid, hub.data);
  /** Of the database's one working thread, which is what runs out. */
  async function cpuMsOf(work: () => Promise<unknown>): Promise<number> {
    const read = () => Number.parseInt(readOrEmpty(`/proc/${pid}/schedstat`), 10) / 1e6;
    const before = read();
    await work();
    return Math.round(read() - before);
  }
  const tierBytes = async (): Promise<number[]> => (await hub.api.get("/status")).disk.tiers.map(({ bytes }) => bytes);

  const simulator = await startFleet(hub, store, hosts);
  const minute = await cpuMsOf(() => sleep(60_000));
  await simulator.stop();
  await sleep(5000);

  const before = await tierBytes();
  const backlog = await cpuMsOf(() => storeHour(store).then(() => rolledUp(store)));
  const [seconds, minutes, hours] = (await tierBytes()).map((bytes, tier) => bytes - before[tier]);
  await store.prisma.$executeRaw`INSERT INTO telemetry.stale_hours SELECT id, ${hour} FROM series`;
  const rollup = await cpuMsOf(() => rolledUp(store));

  const [from, to] = [hour, hour + 60].map((minute) => new Date(minute * 60_000).toISOString());
  const query = new URLSearchParams({ from, to, metrics: "utilizationPercent,memoryUsedBytes,powerWatts" });
  const { id } = await store.prisma.host.findFirstOrThrow();
  const { retention } = await hub.api.get("/settings");
  const figures = {
    "A live minute, ms of CPU": minute,
    "An hour's rollup, ms of CPU": rollup,
    "An hour's backlog with its rollups, ms of CPU": backlog,
    "A host's charts of an hour, ms of CPU": await cpuMsOf(() => hub.api.get(`/hosts/${id}/history?${query}`)),
    "The fleet's charts of an hour, ms of CPU": await cpuMsOf(() => hub.api.get(`/fleet/history?${query}`)),
    "The status page, ms of CPU": await cpuMsOf(tierBytes),
    "Memory, MiB": residentMebibytes([pid]),
    "Seconds at default retention, MiB": (seconds * 24 * retention.secondsDays) / 2 ** 20,
    "Minutes at default retention, MiB": (minutes * 24 * retention.minutesDays) / 2 ** 20,
    "Hours at default retention, MiB": (hours * 24 * retention.hoursDays) / 2 ** 20,
  };
  await store.close();
  await hub.running.stop();
  return figures;
}

const table: Record<string, Record<string, number>> = {};
try {
  for (const hosts of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [32, 125]) {
    for (const [name, value] of Object.entries(await measure(hosts))) {
      table[name] = { ...table[name], [`${hosts * GPUS_PER_HOST} GPUs`]: Math.round(value) };
    }
    console.table(table);
  }
} finally {
  await cleanUp();
}
