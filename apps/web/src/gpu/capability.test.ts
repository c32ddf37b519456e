import { unknownGpuFacts } from "@warpwatch/model";
import { expect, test } from "vitest";
import { gpuFacts, readLink } from "./capability";

const gpuWith = (facts) => ({ ...unknownGpuFacts, id: "a", vendor: "nvidia", name: "A", pcieLink: null, ...facts });
const linesOf = (gpu) =>
  Object.fromEntries(gpuFacts.filter((fact) => fact.appliesTo(gpu)).map(({ label, read }) => [label, read(gpu)]));

test("a GTX 750 Ti reads as its data sheet does, with the compute units that OpenCL counts", () => {
  const design = { smCount: 5, coresPerSm: 128, cores: 640, peakFp32Gflops: 1389, peakBandwidthBytesPerSecond: 86.4e9 };
  expect(linesOf(gpuWith({ ...design, eccEnabled: false, nvlinkCount: 0, numaNode: 0 }))).toMatchObject({
    Cores: "5 compute units × 128 = 640 cores",
    "Theoretical fp32 rate": "1.39 TFLOPS",
    "Theoretical bandwidth": "86.4 GB/s",
    ECC: "off",
    NVLink: "none",
    "NUMA node": "0",
  });
});

test("an unknown fact is never a zero or a no", () => {
  expect(new Set(Object.values(linesOf(gpuWith({}))))).toEqual(new Set([null]));
});

test("an integrated Intel GPU has no lines for CUDA, NVLink or PCIe", () => {
  const gpu = gpuWith({ vendor: "intel", integrated: true });
  expect(Object.keys(linesOf(gpu)).filter((label) => /SM|MIG|NVLink|capability|Warp|PCIe/.test(label))).toEqual([]);
  expect(readLink(gpu)).toBeNull();
});

const link = (generation, width) => ({ generation, width });

test.each([
  [link(4, 16), link(4, 16), 0, "All that the card allows.", false],
  [link(1, 16), link(4, 16), 0, "An idle GPU slows its link to save power.", false],
  [link(1, 16), link(5, 16), 99, "Below the Gen4 x16 that card and slot allow.", false],
  [link(3, 8), link(3, 8), 99, "All that the slot allows; the card could do more.", false],
  [link(1, 8), link(4, 16), 0, "Below the Gen4 x16 that card and slot allow. Look again under load.", false],
  [link(4, 4), link(4, 16), 99, "Below the Gen4 x16 that card and slot allow. Reseat the card.", true],
  [link(4, 4), null, 99, null, false],
  [null, link(4, 16), 99, null, false],
])("a Gen4 x16 card at %j in a slot of %j at %i percent: %s", (pcieLink, pcieSlot, load, note, isFault) => {
  const gpu = gpuWith({ pcieCard: link(4, 16), pcieSlot, pcieLink, metrics: { utilizationPercent: load } });
  expect(readLink(gpu)).toMatchObject({ note, isFault });
});
