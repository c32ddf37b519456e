// What a second hub costs: `npm run bench:cluster -- [HOSTS]`. Every made-up host reports to the first hub.
import { setTimeout as sleep } from "node:timers/promises";
import { LIVE_NAMESPACE, limits } from "@warpwatch/model";
import { io } from "socket.io-client";
import { ADMIN_TOKEN } from "../support/api";
import { cpuMilliseconds, residentMebibytes } from "../support/cost";
import { startHubProcess } from "../support/hub-process";
import { startPostgres } from "../support/postgres";
import { cleanUp, startWarpwatch } from "../support/processes";
import { startRedis } from "../support/redis";
import { until } from "../support/wait";

const hosts = Number(process.argv[2] ?? 250);
/** Uploads, and the durable copies of summaries, come round once a minute. */
const WINDOW_SECONDS = 60;

const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
try {
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const [owner, other] = [await startHubProcess({ env }), await startHubProcess({ env })];
  const pids = {
    owner: owner.running.child.pid,
    other: other.running.child.pid,
    postgres: postgres.pid(),
    redis: redis.pid(),
  };

  const measure = async (what: string, settleSeconds: number) => {
    await sleep(settleSeconds * 1000);
    const read = () => Object.values(pids).map((pid) => cpuMilliseconds([pid]));
    const [before, began] = [read(), performance.now()];
    await sleep(WINDOW_SECONDS * 1000);
    const seconds = (performance.now() - began) / 1000;
    const costs = read().map((spent, at) => `${Object.keys(pids)[at]} ${((spent - before[at]) / seconds).toFixed(1)}`);
    const memory = residentMebibytes([pids.other]).toFixed(0);
    console.log(`${what}: ms of CPU a second: ${costs.join(", ")}; the other hub holds ${memory} MiB`);
  };

  await measure("two hubs, no hosts", 10);
  const { token } = await owner.api.post("/enrolment-tokens", {});
  startWarpwatch(["simulate", "--hub", owner.url, "--token", token, "--hosts", `${hosts}`]);
  await until("the hosts", async () => (await other.api.get("/status")).capacity.gpus === 8 * hosts, 600);
  await measure(`two hubs, ${hosts} hosts of 8 GPUs`, WINDOW_SECONDS);

  const { items } = await other.api.get(`/hosts?limit=${limits.watchedHosts}`);
  const browser = io(other.url + LIVE_NAMESPACE, { transports: ["websocket"], auth: { token: ADMIN_TOKEN } });
  browser.emit("watch", { hostIds: items.map(({ id }) => id) });
  await measure(`and ${items.length} of them watched on the other hub`, 5);
  browser.disconnect();

  await other.running.stop();
  await measure("the owner alone", 5);
} finally {
  await cleanUp();
  await postgres.stop();
}
