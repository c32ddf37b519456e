import { readFileSync } from "node:fs";
import { emptyBlock, encodeBlock, gpuMetrics, layoutOf, type Row, setRow, toRow } from "@warpwatch/model";
import { expect, test } from "vitest";
import { uniformFleet } from "./fleet";
import type { JobKind } from "./jobs";
import { MadeUpHost } from "./made-up-host";

const NOW = 1_800_000_000;
const SECONDS = 6;
const captured = readFileSync(new URL("../../../tests/verdicts/captures/h200.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** The verdict is not a reading, and the capture is older than the slower rhythms of the other two. */
const compared = gpuMetrics.filter(({ name }) => !/^(verdict|engine|nvlink)/.test(name));

const realRows = (phase: string) =>
  captured
    .filter((line) => line.phase === phase)
    .slice(-SECONDS)
    .map(({ metrics }) => toRow(compared, metrics));

/** Stretches of many GPUs, well into a job of this kind. */
function madeUpRows(kind: JobKind): Row[][] {
  const hosts = uniformFleet(100, 1).map((plan) => new MadeUpHost({ ...plan, work: [kind] }, 1, NOW));
  const rowAt = (host: MadeUpHost, second: number) => toRow(compared, host.sampleAt(NOW + second).gpus[0] ?? {});
  return hosts
    .filter((host) => (host.jobsAt(NOW + SECONDS)[0]?.startedAt ?? NOW) < NOW - 100)
    .map((host) => Array.from({ length: SECONDS }, (_, second) => rowAt(host, second)));
}

/** Roughly the bits that a second's change takes, for each metric. */
const bitsOfChanges = (rows: Row[]) =>
  compared.map((_, column) => {
    const changes = rows.slice(1).map((row, at) => Math.abs((row[column] ?? 0) - (rows[at][column] ?? 0)));
    return mean(changes.map((change) => Math.log2(1 + 2 * change)));
  });

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

test.each([
  ["training", "training"],
  ["starved", "starved-training"],
  ["held", "held"],
  ["underfilled", "spin"],
  ["copying", "upload"],
] as const)("a %s GPU's readings change about as much as a real H200's in the phase %s", (kind, phase) => {
  const real = bitsOfChanges(realRows(phase));
  const stretches = madeUpRows(kind).map(bitsOfChanges);
  const madeUp = compared.map((_, column) => mean(stretches.map((bits) => bits[column])));
  expect(compared.filter((_, at) => Math.abs(madeUp[at] - real[at]) > 3).map(({ name }) => name)).toEqual([]);
  expect(mean(madeUp) / mean(real)).toBeGreaterThan(0.8);
  expect(mean(madeUp) / mean(real)).toBeLessThan(1.5);
});

test("no minute of a working GPU repeats, in the same job, another host or another hour", () => {
  const blocks = uniformFleet(4, 8).flatMap((plan) => {
    const host = new MadeUpHost({ ...plan, work: ["training"] }, 1, NOW);
    return [NOW, NOW + 60, NOW + 3600].flatMap((start) => {
      const samples = Array.from({ length: 60 }, (_, second) => host.sampleAt(start + second));
      return host.facts.gpus.map((_, gpu) => {
        const block = emptyBlock(0, layoutOf(gpuMetrics));
        for (const [second, { rows }] of samples.entries()) setRow(block, second, rows?.gpus[gpu] ?? []);
        return Buffer.from(encodeBlock(block)).toString("hex");
      });
    });
  });
  expect(new Set(blocks).size).toBe(96);
});

test("a host's status is sent again when a process's load moves, and not otherwise", () => {
  const statusesOf = (kind: JobKind) => {
    const host = new MadeUpHost({ ...uniformFleet(1, 4)[0], work: [kind] }, 1, NOW);
    const start = (host.jobsAt(NOW)[0]?.startedAt ?? Number.NaN) + 60;
    return new Set(Array.from({ length: 400 }, (_, second) => host.observe(start + second).status)).size;
  };
  expect(statusesOf("held")).toBe(1);
  expect(statusesOf("inference")).toBeGreaterThan(3);
  expect(statusesOf("inference")).toBeLessThan(400 / 15);
});
