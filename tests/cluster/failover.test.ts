import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { LIVE_NAMESPACE, type Update } from "@warpwatch/model";
import { io } from "socket.io-client";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { readTally } from "../bench/made";
import { storedSeries } from "../bench/stored";
import { ADMIN_TOKEN, apiAt } from "../support/api";
import { startHubProcess } from "../support/hub-process";
import { lacksNginx, startNginx } from "../support/nginx";
import { lacksPostgres, queryAt } from "../support/postgres";
import { cleanUp, scratchFolder, startWarpwatch } from "../support/processes";
import { lacksRedis, startRedis } from "../support/redis";
import { sharedDatabaseUrl } from "../support/shared-postgres";
import { until } from "../support/wait";

const HOSTS = 4;
const SIGNING_KEY = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;
const FAULTS = [
  { hub: 0, signal: "SIGKILL" },
  { hub: 1, signal: "SIGKILL" },
  { hub: 0, signal: "SIGTERM" },
] as const;

afterAll(cleanUp);

/** The ids of the alerts in each delivery. One that is cut short is sent again under its id, and counts as a repeat. */
async function startWebhook() {
  const deliveries = new Map<string, string[]>();
  let repeats = 0;
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => null);
    const messageId = `${request.headers["webhook-id"]}`;
    const alertIds = body?.data.alerts.map(({ id }) => id);
    if (deliveries.has(messageId)) repeats++;
    if (alertIds) deliveries.set(messageId, alertIds);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    toldIds: () => [...deliveries.values()].flat(),
    repeats: () => repeats,
  };
}

/** A fleet page that comes back by itself, and notes each state in which it sees a host. */
function openFleetPage(url: string, states: Set<string>) {
  const options = { transports: ["websocket"], forceNew: true, reconnectionDelay: 100, reconnectionDelayMax: 200 };
  const socket = io(url + LIVE_NAMESPACE, { ...options, auth: { token: ADMIN_TOKEN } });
  socket.on("connect", () => socket.emit("watch", { fleet: true }));
  socket.on("update", ({ outlines = [] }: Update) => {
    for (const { state } of outlines) states.add(state);
  });
  onTestFinished(() => void socket.disconnect());
}

async function storedSeconds(databaseUrl: string) {
  const counts = new Map<string, number>();
  for await (const { hostName, blocks } of storedSeries(databaseUrl, 0, 2 ** 30)) {
    for (const { minute, columns } of blocks) {
      for (let second = 0; second < 60; second++) {
        const key = `${hostName} ${60 * minute + second}`;
        if (columns.some(({ values }) => !Number.isNaN(values[second]))) counts.set(key, (counts.get(key) ?? 0) + 1);
      }
    }
  }
  return counts;
}

describe.skipIf(lacksPostgres() || lacksRedis() || lacksNginx())("two hubs behind nginx", () => {
  test("lose nothing, repeat nothing and show no host offline when either is killed or stopped", async () => {
    const [databaseUrl, redis, webhook] = await Promise.all([sharedDatabaseUrl(), startRedis(), startWebhook()]);
    const sql = (text: string) => queryAt(databaseUrl, text);
    const env = { DATABASE_URL: databaseUrl, REDIS_URL: redis.url };
    const startHub = (port?: number) => startHubProcess({ port, env, args: ["--trust-proxy"] });
    const hubs = await Promise.all([startHub(), startHub()]);
    const nginx = await startNginx(hubs.map(({ port }) => port));
    const api = apiAt(nginx.url);
    const ownedBy = async ({ port }) => (await sql(`SELECT FROM hosts WHERE owner_hub_id LIKE '%:${port}%'`)).length;
    const areAllOnline = async ({ api }) =>
      (await api.get("/hosts")).items.filter(({ state, gpuCount }) => state === "online" && gpuCount).length === HOSTS;
    const areJoined = async ({ api }) => (await api.get("/status")).hubs.length === 2;

    const tallyFile = join(scratchFolder(), "tally");
    const { token } = await api.post("/enrolment-tokens", {});
    const fleet = ["--hosts", `${HOSTS}`, "--gpus", "1", "--idle", "--tally", tallyFile];
    startWarpwatch(["simulate", "--hub", nginx.url, "--token", token, ...fleet]);
    for (const hub of hubs) await until("every host on both hubs", () => areAllOnline(hub));
    expect(await Promise.all(hubs.map(ownedBy))).not.toContain(0);
    const states = new Set<string>();
    for (const { url } of [...hubs, nginx]) openFleetPage(url, states);

    const addRule = (name: string) =>
      api.post("/rules/thresholds", { name, metric: "powerWatts", comparison: "above", threshold: 1, forSeconds: 0 });
    const firedIds = async () =>
      (await sql("SELECT id FROM alerts WHERE fired_at IS NOT NULL AND starts_with(check_id, 'rule:')")).map(
        ({ id }) => id,
      );
    const areAllTold = async (rules: number) =>
      (await firedIds()).filter((id) => webhook.toldIds().includes(id)).length >= rules * HOSTS;
    await api.post("/channels", {
      name: "hook",
      kind: "webhook",
      settings: { url: webhook.url, signingKey: SIGNING_KEY },
    });
    await addRule("before");
    await until("the first notification", () => areAllTold(1), 120);
    expect(webhook.repeats()).toBe(0);

    let lastFaultSecond = 0;
    for (const [round, { hub, signal }] of FAULTS.entries()) {
      const [victim, survivor] = [hubs[hub], hubs[1 - hub]];
      for (const each of hubs) await until("the hubs to know of each other", () => areJoined(each));
      const run = { selector: {}, probes: ["bandwidth"] };
      const schedule = await api.post("/schedules", { name: `due-${round}`, cron: "0 3 29 2 *", run });
      await addRule(`during-${round}`);
      await sql(`UPDATE run_schedules SET next_at = now() WHERE id = '${schedule.id}'`);
      expect(await ownedBy(victim)).toBeGreaterThan(0);
      lastFaultSecond = Math.floor(Date.now() / 1000);
      await victim.running.stop(signal);
      await until("the agents to move", async () => (await ownedBy(survivor)) === HOSTS);
      // Spares the test the half minute in which they would lapse.
      await sql(`UPDATE leases SET expires_at = now() WHERE holder LIKE '%:${victim.port}%'`);
      await until("the run", async () => (await api.get(`/runs?scheduleId=${schedule.id}`)).items.length);
      if (round < FAULTS.length - 1) hubs[hub] = await startHub(victim.port);
    }

    await until("the runs to end", async () => (await api.get("/runs")).items.every(({ endedAt }) => endedAt), 120);
    await until("every notification", () => areAllTold(1 + FAULTS.length), 120);
    const runs = (await api.get("/runs")).items;
    expect(runs.map(({ hostCounts }) => hostCounts)).toMatchObject(FAULTS.map(() => ({ done: HOSTS })));
    expect(await firedIds()).toHaveLength((1 + FAULTS.length) * HOSTS);
    expect(webhook.toldIds()).toEqual([...new Set(webhook.toldIds())]);
    // A channel has one message on its way at a time.
    expect(webhook.repeats()).toBeLessThanOrEqual(FAULTS.filter(({ signal }) => signal === "SIGKILL").length);
    expect(await sql("SELECT FROM alerts WHERE check_id = 'host-offline'")).toEqual([]);
    expect([...states]).toEqual(["online"]);

    // Each agent has moved since, and so has sent all that it had.
    const made = readTally(tallyFile).taken.filter(([, second]) => second < lastFaultSecond);
    expect(made.length).toBeGreaterThan(10 * HOSTS);
    const stored = await storedSeconds(databaseUrl);
    expect(made.filter(([name, second]) => stored.get(`${name} ${second}`) !== 2)).toEqual([]);
  }, 600_000);
});
