import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN, apiAt } from "../../support/api";
import { startPostgres } from "../../support/postgres";
import { freePort, type Running, scratchFolder, startWarpwatch } from "../../support/processes";
import { startRedis } from "../../support/redis";
import { until } from "../../support/wait";
import { type Link, startProxy } from "../proxy";
import { hostOf } from "../rig";
import type { Fault, Harm, Part } from "./schedule";

export type Site = Awaited<ReturnType<typeof startSite>>;
export type SiteHost = Site["hosts"][number];

/** Each harm gives what undoes it. */
type Victim = Partial<Record<Harm, () => Promise<() => unknown>>>;

/** Outlasts the longest faults of the database and its link, one after the other. */
const START_TRIES = 100;

const through = (link: Link, url: string) => Object.assign(new URL(url), { port: link.port }).href;

function processVictim(signal: (name: NodeJS.Signals) => unknown, kill: () => unknown, start: () => unknown): Victim {
  return {
    kill: async () => Promise.resolve(kill()).then(() => start),
    stall: async () => Promise.resolve(signal("SIGSTOP")).then(() => () => signal("SIGCONT")),
  };
}

/** Unless `resets`, the connections that a black hole caught stay dead until their ends give up on them. */
function linkVictim(link: Link, resets: boolean): Victim {
  const harm = (name: "cut" | "blackHole") => async () => {
    link[name]();
    return () => {
      if (resets) link.cut();
      link.heal();
    };
  };
  return { cut: harm("cut"), blackHole: harm("blackHole") };
}

async function hubOn(postgres: { port: number; url: string }, redis: { port: number; url: string }) {
  const [port, postgresLink, redisLink] = [
    await freePort(),
    await startProxy(postgres.port),
    await startProxy(redis.port),
  ];
  const url = `http://127.0.0.1:${port}`;
  const args = ["serve", "--listen", `127.0.0.1:${port}`, "--data", scratchFolder(), "--no-pages", "--no-local-agent"];
  const env = {
    WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
    DATABASE_URL: through(postgresLink, postgres.url),
    REDIS_URL: through(redisLink, redis.url),
  };
  /** Every process that has come up as this hub. */
  const lives: Running[] = [];

  /** Tries again, as systemd would, while the hub cannot start for want of its database. */
  async function start(triesLeft = START_TRIES): Promise<void> {
    const running = startWarpwatch(args, env);
    const isUp = () => running.stdout.includes("Warpwatch is running");
    await until("a hub to start or give up", () => isUp() || running.child.exitCode !== null, 180);
    if (isUp()) return void lives.push(running);
    if (triesLeft === 1) throw new Error(`A hub cannot start: ${running.stderr}`);
    await sleep(1000);
    await start(triesLeft - 1);
  }

  await start();
  return { port, url, api: apiAt(url), postgresLink, redisLink, lives, start };
}

/** Two hubs on a PostgreSQL and a Redis, and hosts whose agents reach either hub. Every link can be broken. */
export async function startSite(hostCount: number, resetsDeadLinks: boolean) {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const hubs = await Promise.all([hubOn(postgres, redis), hubOn(postgres, redis)]);
  const [{ api, url }] = hubs;
  const { token } = await api.post("/enrolment-tokens", {});
  const entrance = { api, url, token, hosts: async () => (await api.get("/hosts")).items };

  const hosts = await Promise.all(
    Array.from({ length: hostCount }, async (_, index) => {
      const link = await startProxy(...(index % 2 ? hubs.toReversed() : hubs).map(({ port }) => port));
      const host = hostOf(entrance, { name: `host-${index}`, url: link.url, gpu: { numbersReadings: true } });
      host.write("dev/kmsg", "");
      return Object.assign(host, { link, lives: [] as Running[], readingsAtKills: [] as number[] });
    }),
  );

  const victims: Record<Part, Victim[]> = {
    hub: hubs.map(({ lives, start }) =>
      processVictim(
        (name) => lives.at(-1)?.child.kill(name),
        () => lives.at(-1)?.stop("SIGKILL"),
        start,
      ),
    ),
    agent: hosts.map((host) =>
      processVictim(
        (name) => host.agent.child.kill(name),
        () => host.agent.stop("SIGKILL").then(() => host.readingsAtKills.push(host.gpu.readingCount())),
        () => host.lives.push(host.start()),
      ),
    ),
    postgres: [processVictim(postgres.signal, postgres.kill, postgres.start)],
    redis: [processVictim((name) => process.kill(redis.pid(), name), redis.stop, redis.start)],
    "agent's link": hosts.map(({ link }) => linkVictim(link, resetsDeadLinks)),
    "postgres link": hubs.map(({ postgresLink }) => linkVictim(postgresLink, resetsDeadLinks)),
    "redis link": hubs.map(({ redisLink }) => linkVictim(redisLink, resetsDeadLinks)),
  };
  const recoveries = new Map<Victim | undefined, Promise<unknown>>();

  /** Resolves once it is undone. A victim suffers one fault at a time, so a second one waits. */
  function inflict({ part, which, harm, seconds }: Fault): Promise<unknown> {
    const victim = victims[part][which % victims[part].length];
    const recovery = Promise.resolve(recoveries.get(victim)).then(async () => {
      const undo = await victim?.[harm]?.();
      if (!undo) throw new Error(`There is no way to ${harm} ${part}`);
      await sleep(seconds * 1000);
      await undo();
    });
    recoveries.set(victim, recovery);
    return recovery;
  }

  return { postgres, hubs, hosts, inflict };
}
