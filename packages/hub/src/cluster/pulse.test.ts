import { gpuMetrics, hostMetrics, type Metric, toRow, toStored, verdictNames } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Fleet } from "../fleet/fleet";
import { adoptPart } from "./parts";
import { decodePulse, encodePulse } from "./pulse";

const rowOf = (metrics: readonly Metric[]) =>
  fc.tuple(
    ...metrics.map(({ range, scale }) =>
      fc.option(fc.integer({ min: toStored(range[0], scale), max: toStored(range[1], scale) })),
    ),
  );
const byGpu = (value) =>
  fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), value), { maxLength: 3 }).map((all) => new Map(all));
const shares = fc.array(
  fc.nat(100_000).map((units) => units / 100_000),
  { minLength: 3, maxLength: 3 },
);
const pulses = fc.record({
  lastSeenAt: fc.option(fc.nat()),
  sample: fc.option(fc.record({ second: fc.nat(), host: rowOf(hostMetrics), gpus: byGpu(rowOf(gpuMetrics)) })),
  loads: byGpu(
    fc.record({ second: fc.nat(), verdict: fc.constantFrom(...verdictNames), means: shares, weights: shares }),
  ),
});

test("a pulse comes back as it was, and a cut one not at all", () => {
  fc.assert(
    fc.property(pulses, fc.nat(), (pulse, cut) => {
      const text = encodePulse(pulse);
      expect(decodePulse(text)).toEqual(pulse);
      expect(decodePulse(text.slice(0, cut % text.length))).toBeNull();
    }),
  );
});

test("a pulse from a release with other metrics and scales is read by its own columns", () => {
  const { number } = gpuMetrics.find(({ name }) => name === "powerWatts");
  const text = JSON.stringify([1, ` 9999:2^0,${number}:10^-3`, 5, ["a"], [1, 0, [], [[7, 250_000]]], [null]]);
  expect(decodePulse(text).sample.gpus.get("a")).toEqual(toRow(gpuMetrics, { powerWatts: 250 }));
});

test("an older pulse does not replace a newer, unless that is from the future", () => {
  const fleet = new Fleet();
  const host = fleet.setRow({ id: "host" });
  const now = Date.now();
  const held = [now - 1000, now - 2000, now + 3_600_000, now].map((lastSeenAt) => {
    adoptPart(fleet, host, "pulse", encodePulse({ lastSeenAt, sample: null, loads: new Map() }));
    return host.summary.lastSeenAt - now;
  });
  expect(held).toEqual([-1000, -1000, 3_600_000, 0]);
});
