import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fromRow, gpuMetrics } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import { repositoryRoot, scratchFolder } from "../support/processes";
import { closeAll, watchTree } from "./rig";

afterAll(closeAll);

const folder = join(repositoryRoot, "../shared/data/public/lact");
// They are not ours to ship, so even a run that allows no other skips goes without them.
if (!existsSync(folder)) process.stderr.write(`Skipping tests: LACT's sysfs captures are not in ${folder}\n`);

const MiB = 2 ** 20;
const amd = { vendor: "amd", kernelDriver: "amdgpu", integrated: false, memoryShared: false };
const intel = { vendor: "intel", kernelDriver: "xe", integrated: false, memoryShared: false, memoryTotalBytes: null };
const power = (watts: number | null, rated = watts) => ({ powerLimitWatts: watts, defaultPowerLimitWatts: rated });
const clocks = (sm: number | null, memory: number | null) => ({ maxSmClockMhz: sm, maxMemoryClockMhz: memory });

/** Each figure is read off the capture's files. Every metric that is left out must be null. */
// biome-ignore format: a capture in a few lines
const captures = {
  "amd/hd7870": [
    { ...amd, kernelDriver: "radeon", pciAddress: "0000:01:00.0", memoryTotalBytes: null, ...power(null), ...clocks(null, null) },
    { temperatureCelsius: 27, fanPercent: 20, smClockMhz: 300 },
  ],
  "amd/phoenix": [
    { ...amd, integrated: true, pciAddress: "0000:64:00.0", memoryTotalBytes: 4096 * MiB, vbiosVersion: "113-PHXGENERIC-001", ...power(null), ...clocks(2700, 800) },
    { utilizationPercent: 0, memoryUsedBytes: 1214 * MiB, powerWatts: 3.1, temperatureCelsius: 25, smClockMhz: 800, memoryClockMhz: 400, encoderPercent: 0, decoderPercent: 0 },
  ],
  "amd/rx580": [
    { ...amd, pciAddress: "0000:09:00.0", memoryTotalBytes: 4096 * MiB, vbiosVersion: "113-1E3871U-O4C", ...power(155), ...clocks(1366, 1750) },
    { utilizationPercent: 11, memoryBusyPercent: 2, memoryUsedBytes: 512 * MiB, powerWatts: 41, temperatureCelsius: 44, fanPercent: 14, smClockMhz: 798, memoryClockMhz: 1750 },
  ],
  "amd/rx6900xt": [
    { ...amd, id: "GPU-946d7e1ef9b172dd", pciAddress: "0000:0c:00.0", memoryTotalBytes: 16_368 * MiB, vbiosVersion: "113-D4121EXT-CO1", ...power(289), ...clocks(2660, 1000) },
    { utilizationPercent: 3, memoryBusyPercent: 0, memoryUsedBytes: 637 * MiB, powerWatts: 36, temperatureCelsius: 56, memoryTemperatureCelsius: 54, fanPercent: 0, smClockMhz: 500, memoryClockMhz: 1000, throttleReasons: 0 },
  ],
  "amd/rx7600s": [
    { ...amd, pciAddress: "0000:03:00.0", memoryTotalBytes: null, ...power(95), ...clocks(1841, 1000) },
    { utilizationPercent: 0, powerWatts: 1, temperatureCelsius: 53, memoryTemperatureCelsius: 60, fanPercent: 0, smClockMhz: 0, memoryClockMhz: 96, throttleReasons: 0 },
  ],
  "amd/rx7900xtx": [
    { ...amd, pciAddress: "0000:03:00.0", memoryTotalBytes: null, ...power(290), ...clocks(2219, 1249) },
    { utilizationPercent: 3, powerWatts: 68, temperatureCelsius: 53, memoryTemperatureCelsius: 68, fanPercent: 0, smClockMhz: 31, memoryClockMhz: 1249 },
  ],
  "amd/strixpoint": [
    { ...amd, integrated: true, pciAddress: "0000:c1:00.0", memoryTotalBytes: 512 * MiB, ...power(null), ...clocks(2900, 1000) },
    { utilizationPercent: 3, memoryUsedBytes: 491 * MiB, powerWatts: 9.1, temperatureCelsius: 38, smClockMhz: 848, encoderPercent: 0, decoderPercent: 0 },
  ],
  "intel/a380-i915": [
    { ...intel, kernelDriver: "i915", pciAddress: "0000:0b:00.0", ...power(55, null), ...clocks(2450, null) },
    { temperatureCelsius: 55, smClockMhz: 600, throttleReasons: 0 },
  ],
  "intel/b580": [
    { ...intel, pciAddress: "0000:09:00.0", ...power(190, null), ...clocks(2850, null) },
    { temperatureCelsius: 54, memoryTemperatureCelsius: 56, fanPercent: 52, smClockMhz: 0, throttleReasons: 0 },
  ],
  "intel/tigerlake": [
    { ...intel, integrated: true, memoryShared: true, pciAddress: "0000:00:02.0", ...power(null), ...clocks(1300, null) },
    { smClockMhz: 0, throttleReasons: 0 },
  ],
};

describe.skipIf(!existsSync(folder))("LACT's captures", () => {
  const ways = { linked: symlinkSync, copied: (from: string, to: string) => cpSync(from, to, { recursive: true }) };

  test("are all covered", () => {
    const names = ["amd", "intel"].flatMap((vendor) =>
      readdirSync(join(folder, vendor)).map((name) => `${vendor}/${name}`),
    );
    expect(names.sort()).toEqual(Object.keys(captures));
  });

  describe.for(Object.entries(ways))("%s", ([, place]) => {
    test.for(Object.entries(captures))("%s", async ([name, [facts, metrics]]) => {
      const root = scratchFolder();
      const card = readdirSync(join(folder, name)).find((entry) => entry.startsWith("card")) ?? "";
      mkdirSync(join(root, "sys/class/drm"), { recursive: true });
      place(join(folder, name, card), join(root, "sys/class/drm", card));
      const host = watchTree({}, { root });
      await host.sampled();
      // Long enough for counters to give a rate, and for an idle card to be left alone.
      for (let second = 0; second < 12; second++) await host.step();
      const { gpus } = await host.sampled();
      // Without the bridges, what a card says of its own link is not to be believed.
      const unknown = { pcieLink: null, pcieCard: null, numaNode: null, processCount: null };
      expect(gpus).toMatchObject([{ id: expect.stringMatching(/^at-/), state: "ok", ...unknown, ...facts }]);
      expect(gpus[0].metrics).toEqual({ ...fromRow(gpuMetrics, []), ...metrics });
    });
  });
});
