import { join } from "node:path";
import { fromRow, gpuMetrics, hostMetrics, toRow } from "@warpwatch/model";
import { afterAll, expect, test } from "vitest";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";
import { seriesKeyOf, Tally } from "../../packages/simulator/src/tally";
import { cleanUp, scratchFolder } from "../support/processes";
import { Exposition } from "./exposition";
import { lossFigure } from "./losses";
import { readTally } from "./made";
import { trendFigure } from "./memory";

afterAll(cleanUp);

type Reading = [gpuId: string, second: number, powerWatts: number];

function totalsOf(readings: Reading[]) {
  const path = join(scratchFolder(), "tally.jsonl");
  const tally = new Tally(path);
  for (const [gpuId, second, powerWatts] of readings) {
    const rows = { host: toRow(hostMetrics, {}), gpus: [toRow(gpuMetrics, { powerWatts })] };
    tally.count(["host", gpuId].map(seriesKeyOf), second, rows);
    tally.write();
  }
  return readTally(path).minutes;
}

const first: Reading = ["a", 10, 100];
const made = totalsOf([first, ["b", 11, 200]]);

test("the same values in another order lose nothing", () => {
  expect(lossFigure(made, totalsOf([["b", 11, 200], first]))).toMatchObject({
    met: true,
    measured: expect.stringMatching(/^0 of 2 /),
  });
});

test.each<[string, Reading[]]>([
  ["is missing", [first]],
  ["is changed", [first, ["b", 11, 200.1]]],
  ["is in another second", [first, ["b", 12, 200]]],
  ["is another GPU's", [first, ["a", 11, 200]]],
  ["was never made", [first, ["b", 11, 200], ["b", 70, 200]]],
])("the target of no losses is missed when a value %s", (_, stored) => {
  expect(lossFigure(made, totalsOf(stored)).met).toBe(false);
});

test("a run that made nothing meets no target", () => {
  expect([lossFigure(new Map(), new Map()).met, trendFigure([], 30).met]).toEqual([false, false]);
});

test("memory is flat after a warm-up and through collections, but not with a slow leak", () => {
  const isFlat = (at: (second: number) => number) =>
    trendFigure(
      Array.from({ length: 1800 }, (_, second) => at(second)),
      30,
    ).met;
  expect(isFlat((second) => Math.min(400, 100 + 2 * second) + (second % 40))).toBe(true);
  expect(isFlat((second) => 400 + second / 30)).toBe(false);
});

test("a scrape shows the simulator's values of its second, in their units", () => {
  const host = () => new MadeUpHost({ ...uniformFleet(1, 2)[0], work: ["starved"] }, 1, 0);
  const exposition = new Exposition(host(), 1_800_000_000, 20);
  for (const second of [0, 7, 8, 19]) {
    const text = `${exposition.at(second)}`;
    const made = fromRow(gpuMetrics, host().sampleAt(1_800_000_000 + second).rows?.gpus[1] ?? []);
    const shown = gpuMetrics.map(({ name, prometheusName }) => {
      const number = text.match(`\n${prometheusName}\\{gpu="1",.*\\} +(\\S+)\n`)?.[1];
      return [name, number === undefined ? null : Number(number)];
    });
    expect(Object.fromEntries(shown)).toEqual({ ...made, verdictFlags: expect.any(Number) });
  }
});

test("a tally that cannot be written is refused by name", () => {
  expect(() => new Tally(join(scratchFolder(), "absent/tally.jsonl"))).toThrow(/Cannot write the tally to .*absent/);
});
