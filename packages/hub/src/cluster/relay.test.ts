import { Redis as Client } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { nowSecond, startTestHub, type TestHub } from "../../../../tests/support/hub";
import { type Pair, recordedLog, startPair } from "../../../../tests/support/pair";
import { lacksPostgres } from "../../../../tests/support/postgres";
import { cleanUp } from "../../../../tests/support/processes";
import { lacksRedis, REDIS_PASSWORD, type Redis, startRedis } from "../../../../tests/support/redis";
import { until } from "../../../../tests/support/wait";
import { RedisLine } from "./redis-line";

describe.skipIf(lacksPostgres() || lacksRedis())("two hubs with Redis", () => {
  let redis: Redis;
  let pair: Pair;

  const relayOf = async ({ api }: TestHub) =>
    (await api.get("/status")).hubs.find(({ answering }) => answering).vitals.redis;
  const relaysAre = (state: string) =>
    until(
      `Redis to be ${state}`,
      async () => (await relayOf(pair.owner)) === state && (await relayOf(pair.other)) === state,
    );
  const complaints = () => pair.otherLog.filter((line) => line.includes("cannot use Redis"));

  function connect() {
    const client = new Client(redis.url, { protocol: 2 });
    onTestFinished(() => client.disconnect());
    return client;
  }

  /** Everything that passes through Redis from now on. */
  async function overhear() {
    const heard: { channel: string; text: string }[] = [];
    const client = connect().on("pmessage", (_pattern, channel, text) => heard.push({ channel, text }));
    await client.psubscribe("*");
    return heard;
  }

  /** A host on the first hub, which the second knows of. */
  async function host(gpuId: string) {
    const agent = await pair.owner.agent();
    await agent.describe([gpuId], { processes: [{ pid: 1, command: "a-private-command" }] });
    await until("the other hub to see it", () => pair.other.api.get(`/gpus/${gpuId}`));
    return agent;
  }

  async function watch(hostId: string) {
    const browser = await pair.other.browser();
    browser.socket.emit("watch", { hostIds: [hostId] });
    await browser.saw(({ details }) => details);
    return {
      ...browser,
      seconds: () => browser.updates.flatMap(({ samples = [] }) => samples.map(({ second }) => second)),
    };
  }

  beforeAll(async () => {
    redis = await startRedis();
    await redis.stop();
    pair = await startPair(redis.url);
  });
  afterAll(() => pair.stop().finally(cleanUp));

  test("start without it, say so once, share hosts through the database, and take it up when it comes", async () => {
    const agent = await host("GPU-early");
    const browser = await watch(agent.hostId);
    await agent.frame(nowSecond(), [7]);
    await browser.saw(({ samples }) => samples?.[0].gpus["GPU-early"].utilizationPercent === 7);
    browser.socket.disconnect();
    expect([await relayOf(pair.other), complaints().length]).toEqual(["down", 1]);
    await redis.start();
    await relaysAre("up");
  });

  test("pass on every frame of a watched host, and nothing of any other, nor for the fleet page", async () => {
    const heard = await overhear();
    const mentions = (text: string) => heard.filter((message) => message.text.includes(text));
    const [watched, unwatched] = [await host("GPU-watched"), await host("GPU-unwatched")];
    const first = nowSecond() - 30;
    await watched.frame(first, [0]);
    const fleetPage = await pair.other.browser();
    fleetPage.socket.emit("watch", { fleet: true });
    await fleetPage.saw(({ wholeFleet }) => wholeFleet);
    const browser = await watch(watched.hostId);
    await until("the owner's answer", () => mentions("GPU-watched").length > 0);
    // Far quicker than the database is written, so only Redis can carry them all.
    const seconds = Array.from({ length: 20 }, (_, index) => first + 1 + index);
    for (const second of seconds) for (const agent of [unwatched, watched]) await agent.frame(second, [50]);
    await until("the last second", () => browser.seconds().includes(seconds.at(-1)));
    expect(browser.seconds().filter((second) => second > first)).toEqual(seconds);
    expect([unwatched.hostId, "GPU-unwatched", "a-private-command"].flatMap(mentions)).toEqual([]);

    browser.socket.emit("watch", { hostIds: [unwatched.hostId] });
    await until("the owner to hear of the change", () => mentions("GPU-unwatched").length > 0);
    const before = mentions("GPU-watched").length;
    for (const agent of [watched, unwatched]) await agent.frame(first + 25, [50]);
    await until("the other host's frame", () => mentions(`${first + 25}`).length > 0);
    expect(mentions("GPU-watched")).toHaveLength(before);

    const wishesForNone = () => mentions('"hostIds":[]').length;
    const earlierWishes = wishesForNone();
    browser.socket.disconnect();
    await until("the last wish to be withdrawn", () => wishesForNone() > earlierWishes);
    // Messages keep their order, so an answer follows all that its hub heard or sent before.
    const askOwner = async () => {
      const answers = mentions('"answer"').length;
      await pair.other.utilisations("GPU-watched");
      await until("the owner's answer", () => mentions('"answer"').length > answers);
    };
    await askOwner();
    const pulses = mentions('"pulse"').length;
    await unwatched.frame(first + 26, [50]);
    await askOwner();
    expect(mentions('"pulse"')).toHaveLength(pulses);
    fleetPage.socket.disconnect();
  });

  test("show the seconds that only the owner holds in the other's history", async () => {
    const agent = await host("GPU-open");
    const points = [70, 2, 1].map((ago, value) => [nowSecond() - ago, value]);
    for (const [second, value] of points) await agent.frame(second, [value]);
    await expect.poll(() => pair.other.utilisations("GPU-open"), { timeout: 60_000 }).toEqual(points);
    const cpu = `/hosts/${agent.hostId}/history?metrics=cpuPercent&stepSeconds=1&from=${new Date(Date.now() - 300_000).toISOString()}`;
    await until(
      "the host's own series",
      async () => (await pair.other.api.get(cpu)).traces[0].unixSeconds.length === 3,
    );
    expect(await pair.other.store.prisma.series.count({ where: { hostId: agent.hostId } })).toBe(0);
  });

  test("keep apart from another fleet, and from a restored copy of their own", async () => {
    const stranger = await startTestHub({ redisUrl: redis.url });
    onTestFinished(() => stranger.stop());
    await until("the stranger's Redis", async () => (await relayOf(stranger)) === "up");
    const client = connect();
    expect(await client.pubsub("CHANNELS", "*-request#*")).toHaveLength(2);

    const heard = await overhear();
    const [asked, wanted] = [await host("GPU-asked"), await host("GPU-wanted")];
    await asked.frame(nowSecond(), [1]);
    const browser = await watch(wanted.hostId);
    const wish = await until("a wish", () => heard.find(({ text }) => text.includes(`["${wanted.hostId}"]`)));
    const fromCopy = wish.text.replace(wanted.hostId, asked.hostId).replace(/"from":"[^"]+"/, '"from":"a copy"');
    await client.publish(wish.channel, fromCopy);
    // Its answer follows whatever the owner made of the wish.
    await until("the history", async () => (await pair.other.utilisations("GPU-asked")).length);
    await until("the answer", () => heard.some(({ text }) => text.includes('"answer"')));
    expect(heard.filter(({ text }) => text.includes('"pulse"') && text.includes(asked.hostId))).toEqual([]);
    browser.socket.disconnect();
  });

  test("bound what waits for a stalled Redis, go on without it, and recover", async () => {
    const line = new RedisLine({ url: redis.url, key: "flood", log: recordedLog().log, hear() {} });
    onTestFinished(() => line.stop());
    await until("the line", () => line.isUp);
    const agent = await host("GPU-stalled");
    const before = complaints().length;
    process.kill(redis.pid(), "SIGSTOP");
    try {
      const sent = Array.from({ length: 6000 }, () => line.send({}));
      expect([sent[0], sent.at(-1)]).toEqual([true, false]);
      expect(await pair.other.utilisations("GPU-stalled")).toEqual([]);
      await relaysAre("down");
      await agent.frame(nowSecond(), [9]);
      await until("the sample", async () => (await pair.other.api.get("/gpus/GPU-stalled")).metrics.utilizationPercent);
    } finally {
      process.kill(redis.pid(), "SIGCONT");
    }
    expect(complaints()).toHaveLength(before + 1);
    await relaysAre("up");
    expect(pair.otherLog.join()).not.toContain(REDIS_PASSWORD);
  });

  test("ignore what they cannot read on their channels", async () => {
    const heard: unknown[] = [];
    const hear = (message: unknown) => heard.push(message);
    const lines = [0, 1].map(() => new RedisLine({ url: redis.url, key: "noise", log: recordedLog().log, hear }));
    onTestFinished(async () => void (await Promise.all(lines.map((line) => line.stop()))));
    await until("the lines", () => lines.every(({ isUp }) => isUp));
    const client = connect();
    for (const channel of ["noise#/#", "noise-request#/#", "noise-response#/#"]) {
      for (const noise of ["", "hello", "{}", Buffer.of(0xc0)]) expect(await client.publish(channel, noise)).toBe(2);
    }
    lines[0].send({ after: true });
    await until("the next message", () => heard.length);
    expect(heard).toEqual([{ after: true }]);
  });

  test.each([
    ["a wrong password", ":a-wrong-secret", /WRONGPASS/],
    ["an account with no channels", "mute:a-mute-secret", /NOPERM/],
  ])("name the cause of %s, but not the password", async (_, account, cause) => {
    await connect().acl("SETUSER", "mute", "on", ">a-mute-secret", "+@all", "resetchannels");
    const { lines, log } = recordedLog();
    const line = new RedisLine({ url: `redis://${account}@127.0.0.1:${redis.port}`, key: "refused", log, hear() {} });
    onTestFinished(() => line.stop());
    expect(await until("the complaint", () => lines[0])).toMatch(cause);
    expect([line.isUp, lines.join().includes("-secret")]).toEqual([false, false]);
  });
});
