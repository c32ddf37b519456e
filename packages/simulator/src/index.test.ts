import { afterAll, beforeAll, expect, test } from "vitest";
import { nowSecond, startTestHub, type TestHub } from "../../../tests/support/hub";
import { cleanUp } from "../../../tests/support/processes";
import { until } from "../../../tests/support/wait";
import { mixedFleet } from "./fleet";
import { startSimulation } from "./index";
import { MadeUpHost } from "./made-up-host";

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(async () => {
  await hub.stop();
  await cleanUp();
});

const listed = async (path: string) => (await hub.api.get(path)).items;

test("the mixed fleet arrives with its history and its faults, and is the same fleet when run again", async () => {
  const options = { hubUrl: hub.url, token: hub.hub.local.token, hosts: 8, mixed: true, seed: 7 };
  const started = nowSecond();
  const simulation = startSimulation({ ...options, historyMinutes: 3 });
  const states = async () => (await listed("/hosts")).map(({ state }) => state).sort();
  await until("one host to leave", async () => `${await states()}` === `offline${",online".repeat(7)}`);

  const first = new MadeUpHost(mixedFleet(1)[0] ?? expect.unreachable(), 7, 0);
  const past = Array.from({ length: 100 }, (_, age) => started - 110 + age);
  const made = past.map((second) => [second, Math.round(first.sampleAt(second).gpus[0]?.utilizationPercent ?? -1)]);
  const inPast = async () => (await hub.utilisations(first.facts.gpus[0]?.id ?? "")).filter(([t]) => past.includes(t));
  await until("the history", async () => (await inPast()).length === past.length);
  expect(await inPast()).toEqual(made);
  expect((await listed("/gpus")).filter(({ state }) => state === "lost")).toMatchObject([{ hostName: "h100-02" }]);
  await simulation.stop();
  const hosts = await listed("/hosts");
  expect(hosts).toMatchObject(Array(8).fill({ simulated: true, refusedCount: 0 }));

  const changes = async () => await listed("/events?from=2020-01-01&kinds=boot,fact-changed,gpu-added,gpu-removed");
  const told = await changes();
  expect(told.filter(({ data }) => data.fact === "kernel")).toHaveLength(8);

  const { token } = await hub.api.post("/enrolment-tokens", {});
  await until("all to be offline", async () => !(await states()).includes("online"));
  const again = startSimulation({ ...options, token });
  await until("the hosts to be back", async () => (await states()).filter((state) => state === "online").length >= 7);
  await again.stop();
  expect(await changes()).toEqual(told);
  expect((await listed("/hosts")).map(({ id }) => id)).toEqual(hosts.map(({ id }) => id));
});

test("a refused token ends the whole simulation with the hub's reason", async () => {
  const { finished } = startSimulation({ hubUrl: hub.url, token: "wrong", hosts: 3 });
  await expect(finished).rejects.toThrow(/token is wrong or was revoked/);
});
