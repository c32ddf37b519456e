import { expect, test } from "vitest";
import { formatMemory, formatValue, gpuLabel, gpuTitle, shortModel } from "./format";
import { formatDuration } from "./time";

test.each([
  ["percent", null, "not reported"],
  ["percent", 0, "0 %"],
  ["percent", 0.4, "0.4 %"],
  ["percent", 97.6, "98 %"],
  ["bytes", 1.5 * 2 ** 30, "1.5 GiB"],
  ["bytes", 2 ** 30 - 1, "1 GiB"],
  ["bytesPerSecond", 300 * 2 ** 20, "300 MiB/s"],
  ["watts", 699.7, "700 W"],
  ["watts", 29_450, "29.5 kW"],
  ["celsius", -4, "-4 °C"],
  ["megahertz", 1980, "1,980 MHz"],
] as const)("%s %s reads %s", (unit, value, text) => {
  expect(formatValue(unit, value)).toBe(text);
});

test("memory is shown in the unit of its total, and an unknown use is not zero", () => {
  expect(formatMemory(2 ** 29, 80 * 2 ** 30)).toBe("0.5 / 80 GiB");
  expect(formatMemory(2 ** 29, null)).toBe("512 MiB");
  expect(formatMemory(null, 80 * 2 ** 30)).toBe("not reported");
});

test("a duration takes its largest unit, and is never negative", () => {
  expect([-2, 59.9, 60, 7200, 172_800].map(formatDuration)).toEqual(["0 s", "59 s", "1 min", "2 h", "2 days"]);
});

test("a GPU with no index goes by its PCI address", () => {
  const gpus = [{ index: 0 }, { pciAddress: "0000:03:00.0" }, { pciAddress: "0001:03:00.0" }, {}];
  const named = gpus.map((gpu) => ({ id: "at-0123456789", index: null, ...gpu }));
  expect(named.map(gpuTitle)).toEqual(["GPU 0", "GPU 03:00.0", "GPU 0001:03:00.0", "GPU"]);
  expect(named.map(gpuLabel)).toEqual(["#0", "03:00.0", "0001:03:00.0", "456789"]);
});

test("a model loses its maker's prefixes only", () => {
  expect(["NVIDIA GeForce RTX 4090", "Tesla T4", "Intel Arc A770"].map(shortModel)).toEqual([
    "RTX 4090",
    "T4",
    "Arc A770",
  ]);
});
