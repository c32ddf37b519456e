import { flagOfVerdict, gpuMetrics, hostMetrics, toRow } from "@warpwatch/model";
import { expect, onTestFinished, test } from "vitest";
import { nowSecond, startTestHub } from "../../../../tests/support/hub";
import { decodePulse, encodePulse } from "../cluster/pulse";
import { emptySummary } from "../fleet/summary";
import { addSecond } from "./damping";
import { loadAveragesOf, loadCellOf, verdictOf } from "./views";

const row = (verdict, readings = {}) =>
  toRow(gpuMetrics, { verdictFlags: flagOfVerdict(verdict), utilizationPercent: 100, ...readings });
const [full, free, unknown] = [row("busy"), row("free"), row("unknown")];
const gpus = [{ id: "a" }];

/** A host whose GPU had these stretches of seconds, up to `age` seconds ago. */
function hostAfter(stretches, age = 0) {
  const summary = emptySummary();
  const rows = stretches.flatMap(([seconds, each]) => Array(seconds).fill(each));
  const first = nowSecond() - age - rows.length + 1;
  rows.forEach((each, at) => {
    summary.sample = { second: first + at, host: [], gpus: new Map([["a", each]]) };
    addSecond(summary.loads, first + at, summary.sample.gpus);
  });
  return { online: true, summary };
}

test.each([
  [
    "the mean so far, just after a start",
    [
      [2, full],
      [2, free],
    ],
    [0.49, 0.5, 0.5],
  ],
  [
    "1 - 1/e of a step after its own horizon",
    [
      [6000, free],
      [60, full],
    ],
    [0.63, 0.18, 0.06],
  ],
  ["SM activity rather than utilisation", [[9, row("underfilled", { smActivePercent: 0.8 })]], [0.01, 0.01, 0.01]],
  ["a video engine's work", [[9, row("busy", { smActivePercent: 0, decoderPercent: 40 })]], [0.4, 0.4, 0.4]],
  ["nothing of a desktop's load", [[9, free]], [0, 0, 0]],
  [
    "unmoved by a gap",
    [
      [60, full],
      [300, unknown],
      [1, full],
    ],
    [1, 1, 1],
  ],
  ["unknown with no verdict", [[9, unknown]], null],
  [
    "unknown once its verdicts have stopped",
    [
      [60, full],
      [20, unknown],
    ],
    null,
  ],
])("a load average is %s", (_, stretches, expected) => {
  expect(loadCellOf(hostAfter(stretches), gpus)).toEqual(expected);
});

test("a hub that reads a published summary has the owner's figures, until they are stale", () => {
  const owner = hostAfter([
    [100, free],
    [30, full],
  ]);
  const summary = decodePulse(encodePulse(owner.summary));
  const seen = (host) => [verdictOf(host, "a"), loadAveragesOf(host, gpus)?.oneMinute];
  expect([owner, { online: true, summary }].map(seen)).toEqual(Array(2).fill(["busy", 0.44]));
  expect(seen(hostAfter([[9, free]], 20))).toEqual(["unknown", undefined]);
});

test("a verdict outlasts one missed sample of a GPU that is well", () => {
  const missing = (seconds, state) => {
    const host = hostAfter([[9, full]]);
    host.summary.sample = { second: host.summary.sample.second + seconds, host: [], gpus: new Map() };
    host.summary.status = { gpus: [{ id: "a", state }] };
    return verdictOf(host, "a");
  };
  expect([missing(1, "ok"), missing(2, "ok"), missing(1, "lost")]).toEqual(["busy", "unknown", "unknown"]);
});

test("verdicts and load averages reach the API and the live data, and lapse with the host", async () => {
  const hub = await startTestHub();
  onTestFinished(() => hub.stop());
  const agent = await hub.agent();
  await agent.describe(["a", "b", "c"]);
  for (const [age, smActivePercent] of [
    [1, 70],
    [0, 90],
  ]) {
    const rows = [row("compute-bound", { smActivePercent }), row("starved", { utilizationPercent: 20 }), unknown];
    agent.socket.emit("frame", [nowSecond() - 2 * age, 1, toRow(hostMetrics, {}), rows]);
  }
  await agent.settled();

  const total = { oneMinute: 1, fiveMinutes: 1, fifteenMinutes: 1, gpuCount: 2 };
  expect(await hub.api.get(`/hosts/${agent.hostId}`)).toMatchObject({
    loadAverages: total,
    gpus: [
      { verdict: "compute-bound", loadAverages: { oneMinute: 0.8 } },
      { verdict: "starved" },
      { verdict: "unknown", loadAverages: null },
    ],
  });
  expect(await hub.api.get("/fleet/load")).toMatchObject({
    loadAverages: total,
    verdictCounts: { starved: 1, unknown: 1, free: 0 },
  });
  const notes = async () => (await hub.api.get(`/hosts/${agent.hostId}/verdicts`)).gpus;
  expect((await notes())[0]).toMatchObject({ gpuId: "a", evidence: "SM activity 80 %.", advice: expect.any(String) });

  const browser = await hub.browser();
  browser.socket.emit("watch", { fleet: true });
  const { cells, loadAverages } = await browser.saw((update) => update.wholeFleet && update);
  expect([cells[0][3][1].slice(4), cells[0][4], loadAverages]).toEqual([
    ["starved", [0.2, 0.2, 0.2]],
    [1, 1, 1],
    total,
  ]);

  await agent.leave();
  expect(await hub.api.get("/fleet/load")).toMatchObject({ loadAverages: null, verdictCounts: { unknown: 3 } });
  expect((await notes())[0]).toMatchObject({ verdict: "unknown", evidence: "Its host is offline." });
});
