import { randomUUID } from "node:crypto";
import { AGENT_NAMESPACE, RUNS_CAPABILITY } from "@warpwatch/model";
import fc from "fast-check";
import { pino } from "pino";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { runRhythm } from "../runs/rig";
import { ADMIN_TOKEN } from "../support/api";
import { cases, damagedJson, damagedText } from "../support/fuzz";
import { gpuId } from "../support/hosts";
import { nowSecond, startTestHub, type TestHub } from "../support/hub";
import { until } from "../support/wait";
import { facts, frameAt, progress, reportOn, status, uploadAt } from "./samples";

/** Within what one connection may send at once. */
const PER_CONNECTION = 50;

let hub: TestHub;
let agent: Awaited<ReturnType<TestHub["agent"]>>;
let runId: string;
const troubles: string[] = [];

async function reconnect() {
  agent = await hub.agent({ capabilities: [RUNS_CAPABILITY], labels: { rack: "a1" }, ...agent?.hello });
  agent.socket
    .emit("facts", { ...facts, revision: 1 })
    .emit("status", status)
    .emit("frame", frameAt(nowSecond()));
  await agent.settled();
}

beforeAll(async () => {
  const write = (line: string) => void (line.includes("refused uploaded data") || troubles.push(line));
  hub = await startTestHub({
    log: pino({ level: "warn" }, { write }),
    runRhythm,
    alertRhythm: { hostRoundSeconds: 0.2 },
  });
  await reconnect();
  runId = (await hub.api.post("/runs", { selector: {}, probes: ["bandwidth"] })).id;
});
afterEach(() => expect(troubles.splice(0)).toEqual([]));
afterAll(() => hub.stop());

/** The hub may refuse a request, but not fail on it. */
async function expectAnswer(method: string, path: string, body?: unknown) {
  const response = await hub.api.send(method, path, body);
  expect.soft(response.status, `${path} ${JSON.stringify(body)}: ${await response.text()}`).toBeLessThan(500);
  return response.status;
}

/** The requests that show what a host has sent. */
const views = () => [
  ...[`/hosts/${agent.hostId}`, `/hosts/${agent.hostId}/events`, `/gpus/${gpuId()}`, "/gpus", "/inventory"],
  ...[
    `/gpus/${gpuId()}/results`,
    `/runs/${runId}`,
    "/usage",
    "/jobs",
    "/free-gpus",
    "/wall",
    `/runs/${runId}/summary`,
    "/alerts",
    "/../../metrics",
  ],
];

describe("the hub survives an agent's damaged", () => {
  const taskId = () =>
    until("the order", async () => (await agent.socket.emitWithAck("runs", { tasks: [] })).orders[0]?.taskId);
  const messages: Record<string, (index: number, taskId: string) => unknown> = {
    facts: () => ({ ...facts, revision: 1 }),
    status: () => status,
    frame: (index) => frameAt(nowSecond() - 170 + (index % PER_CONNECTION)),
    upload: (index) => uploadAt(nowSecond() - index, index),
    runs: (index, id) => reportOn(id, index % 500),
    runProgress: (_, taskId) => ({ taskId, progress }),
  };

  test.for(Object.entries(messages))("%s", async ([event, valid]) => {
    const id = await taskId();
    for (let index = 0; index < cases(event === "upload" ? 6 : 15); index++) {
      if (index % PER_CONNECTION === 0) await reconnect();
      const [message] = fc.sample(damagedJson(valid(index, id)), {
        seed: fc.readConfigureGlobal().seed + index,
        numRuns: 1,
      });
      if (event === "upload" || event === "runs") await agent.socket.emitWithAck(event, message);
      else await agent.socket.emit(event, message).emitWithAck("clock");
      await expectAnswer("GET", views()[index % views().length] ?? "");
    }
    await reconnect();
    for (const path of views()) expect(await expectAnswer("GET", path), path).toBe(200);
  });

  test("handshake", async () => {
    const { layouts } = agent.hello;
    const short = { host: layouts.host.slice(0, 1), gpu: layouts.gpu.slice(0, 1) };
    const valid = { ...agent.hello, layouts: short, name: "other", secret: randomUUID() };
    // socket.io itself hangs up on anything but an object.
    const hellos = damagedJson(valid).filter((hello) => hello?.constructor === Object);
    for (const hello of fc.sample(hellos, cases(15))) {
      const link = await hub
        .connect(AGENT_NAMESPACE, hello)
        .catch((error) => void expect(error.code).not.toBe("unavailable"));
      await link?.socket
        .emit("facts", { ...facts, revision: 1 })
        .emit("frame", frameAt(nowSecond()))
        .emitWithAck("clock");
      link?.socket.disconnect();
    }
  });
});

test("the hub survives a browser's damaged messages, and goes on serving it", async () => {
  const valid = { watch: { fleet: true, hostIds: [agent.hostId] }, watchRuns: { runIds: [runId] } };
  for (const [event, message] of Object.entries(valid)) {
    for (let round = 0; round < cases(1); round++) {
      const browser = await hub.browser({ token: ADMIN_TOKEN });
      const seed = fc.readConfigureGlobal().seed + round;
      for (const damaged of fc.sample(damagedJson(message), { seed, numRuns: PER_CONNECTION }))
        browser.socket.emit(event, damaged);
      browser.socket.emit("watch", { hostIds: ["the-last"] });
      await browser.saw(({ removedHostIds }) => removedHostIds?.includes("the-last"));
      expect(browser.heard.problem.length).toBeGreaterThan(0);
      browser.socket.disconnect();
    }
  }
});

describe("the hub refuses or answers a damaged", () => {
  test("selector or cron line", async () => {
    const run = { selector: { labels: { rack: "a1" }, models: ["H200"], gpuIds: [gpuId()] }, deadlineSeconds: 60 };
    const cron = "*/15 2-4 1,15 JAN-MAR MON#2";
    const timesOf = (cron: string) =>
      expectAnswer("GET", `/cron-times?${new URLSearchParams({ cron, timeZone: "Europe/Berlin" })}`);
    expect(await expectAnswer("POST", "/run-previews", run)).toBe(200);
    expect(await timesOf(cron)).toBe(200);
    for (const body of fc.sample(damagedJson(run), cases(12))) await expectAnswer("POST", "/run-previews", body);
    for (const damaged of fc.sample(damagedText(cron), cases(20))) await timesOf(damaged);
  });

  test("cursor, on every route that takes one", async () => {
    const { paths } = await hub.api.get("/openapi.json");
    const ids = { hosts: agent.hostId, gpus: gpuId(), runs: runId };
    const paged = Object.entries(paths)
      .filter(([, { get }]) => get?.parameters?.some(({ name }) => name === "cursor"))
      .map(([path]) => path.replace("/api/v1", "").replace(/^\/(\w+)\/\{id\}/, (_, kind) => `/${kind}/${ids[kind]}`));
    expect(paged.length).toBeGreaterThan(10);
    const time = new Date().toISOString();
    for (const path of paged) {
      const { next } = await (await hub.api.send("GET", `${path}?limit=1`)).json();
      // A list that is too short to have a cursor gets the usual shapes.
      const keys = next ? [JSON.parse(Buffer.from(next, "base64url").toString())] : [[time, "a"], [1, "a"], "a", 1];
      for (const key of fc.sample(fc.oneof(...keys.map(damagedJson)), cases(2))) {
        await expectAnswer("GET", `${path}?cursor=${Buffer.from(JSON.stringify(key ?? null)).toString("base64url")}`);
      }
    }
  });
});
