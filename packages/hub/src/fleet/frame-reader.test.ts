import { gpuMetrics, hostMetrics, layoutOf, toStored } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frameReader } from "./frame-reader";

test("a row in our own layout reads as it would through a translation", () => {
  const layouts = { host: layoutOf(hostMetrics), gpu: layoutOf(gpuMetrics) };
  const direct = frameReader(layouts);
  const translated = frameReader({
    ...layouts,
    gpu: [...layouts.gpu, { number: 999, scale: { base: 2, exponent: 0 } }],
  });
  const edges = gpuMetrics.map(({ range, scale }) => range.map((end) => toStored(end, scale)));
  const valid = fc.tuple(...edges.map((ends) => fc.constantFrom(null, ...ends)));
  fc.assert(
    fc.property(valid, fc.nat(edges.length), fc.constantFrom(-1, 0, 1), fc.boolean(), (row, column, nudge, cut) => {
      const nudged = row.map((stored, index) => (index === column && stored !== null ? stored + nudge : stored));
      const frame = [1, 1, [], [cut ? nudged.slice(0, column) : nudged]];
      expect(direct(structuredClone(frame))).toEqual(translated(frame));
    }),
  );
});
