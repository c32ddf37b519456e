import { afterAll, describe, expect, test } from "vitest";
import { h200, h200Second, h200Trace, machineWith, madeUpGpu, nvmlError } from "../stand-in";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { watch } from "./watch";

afterAll(cleanUp);

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const meminfo = { "proc/meminfo": "MemTotal: 125829120 kB\nMemFree: 1 kB\nMemAvailable: 104857600 kB\n" };

const madeUpReadings = {
  utilizationPercent: 42,
  memoryBusyPercent: 17,
  memoryUsedBytes: GIB,
  powerWatts: 95.5,
  temperatureCelsius: 61,
  fanPercent: 55,
  smClockMhz: 1800,
  memoryClockMhz: 7500,
  throttleReasons: 4,
  encoderPercent: 3,
  decoderPercent: 7,
};

describe.concurrent("the H200 capture", () => {
  test("gives its identity, with no reserved memory counted as used and no fan", async () => {
    const { facts, gpu, source } = await watch(machineWith(h200())).sampled();
    expect(source).toEqual({ name: "nvml", state: "ok", detail: null });
    expect(facts.host).toMatchObject({ driverVersion: "580.178.04", cudaVersion: "13.0" });
    expect(facts.gpus).toMatchObject([
      {
        id: "GPU-11111111-2222-3333-4444-555555555555",
        vendor: "nvidia",
        name: "NVIDIA H200",
        index: 0,
        pciAddress: "0000:00:06.0",
        serialNumber: "1000000000001",
        computeCapability: "9.0",
        cores: 16896,
        memoryTotalBytes: 150754820096,
        memoryShared: false,
        powerLimitWatts: 700,
        migEnabled: false,
      },
    ]);
    expect(gpu.metrics).toMatchObject({ memoryUsedBytes: 0, powerWatts: 84.1, fanPercent: null, throttleReasons: 1 });
    expect(gpu.processCount).toBe(0);
  });

  test.for([
    [18, { utilizationPercent: 100, smActivePercent: 96.2, smOccupancyPercent: 14.2, tensorActivePercent: 93.4 }],
    [36, { smActivePercent: 99.6, tensorActivePercent: 0, memoryBandwidthPercent: 89.1, powerWatts: 489 }],
    [45, { utilizationPercent: 100, smActivePercent: 0.8, memoryUsedBytes: 11509 * MIB }],
    [54, { smActivePercent: 0, pcieRxBytesPerSecond: 54427 * MIB, pcieTxBytesPerSecond: 3250 * MIB }],
  ] as const)("gives second %i of its trace", async ([second, readings]) => {
    const host = watch(machineWith(h200(h200Second(h200Trace.find(({ t }) => t === second)))));
    const { gpu } = await host.when(({ gpu }) => typeof gpu?.metrics?.smActivePercent === "number");
    expect(gpu.metrics).toMatchObject(readings);
    expect(gpu.processes).toMatchObject([{ pid: 746, memoryBytes: 12056526848, type: "compute" }]);
  });

  test("keeps the engine's dear mean while the other counters move on", async () => {
    const host = watch(machineWith(h200({ gpm: { 1: 90, 2: 80 } })));
    await host.when(({ gpu }) => gpu?.metrics?.engineActivePercent === 90);
    host.driver.changeGpu(0, { gpm: { 1: 20, 2: 10 } });
    const { gpu } = await host.when(({ gpu }) => gpu.metrics?.smActivePercent === 10);
    expect(gpu.metrics?.engineActivePercent).toBe(90);
  });

  test("adds up both directions of its NVLinks, in counters wider than 32 bits", async () => {
    const host = watch(machineWith(h200({ nvlinkKibibytes: [2 ** 40, 0] })));
    await host.when(({ gpu }) => gpu?.metrics?.nvlinkBytesPerSecond === 0, 30);
    let reads = 0;
    // On a loaded machine any one read may be late.
    await until("a mean of 1 TiB a second", async () => {
      reads++;
      host.driver.changeGpu(0, { nvlinkKibibytes: [2 ** 40 + reads * 20 * 2 ** 30, reads * 10 * 2 ** 30] });
      return (await host.step(30)).gpu.metrics?.nvlinkBytesPerSecond === 2 ** 40;
    });
  });

  test("plays its trace by itself", async () => {
    const host = watch(machineWith(h200({ trace: [h200Trace[0], h200Trace[17]].map(h200Second) })));
    await host.when(({ gpu }) => gpu?.metrics?.utilizationPercent === 0);
    expect((await host.when(({ gpu }) => gpu.metrics?.utilizationPercent)).gpu.metrics?.smClockMhz).toBe(1500);
  });
});

describe.concurrent("readings", () => {
  test("a GPU without GPM gives the rest, and its PCIe traffic", async () => {
    const host = watch(machineWith(madeUpGpu(0, { memoryTemperature: 70 })));
    const { gpu } = await host.when(({ gpu }) => gpu?.metrics?.pcieRxBytesPerSecond);
    expect(gpu.metrics).toEqual({
      ...madeUpReadings,
      memoryTemperatureCelsius: 70,
      pcieRxBytesPerSecond: 2 * MIB,
      pcieTxBytesPerSecond: MIB,
      nvlinkBytesPerSecond: null,
      engineActivePercent: null,
      smActivePercent: null,
      smOccupancyPercent: null,
      tensorActivePercent: null,
      memoryBandwidthPercent: null,
      verdictFlags: null,
    });
  });

  test("a glitch is dropped and not clamped, and a fan may pass 100 %", async () => {
    const gpus = [1980, 4_294_967_295].map((utilization, number) => madeUpGpu(number, { utilization, fan: 112 }));
    const { sample } = await watch(machineWith(...gpus)).sampled();
    const expected = { utilizationPercent: null, fanPercent: 112, temperatureCelsius: 61 };
    expect(sample.gpus).toMatchObject([expected, expected]);
  });

  test("one failing call costs only its own field", async () => {
    const errors = { nvmlDeviceGetPowerUsage: nvmlError.unknown };
    const { gpu } = await watch(machineWith(madeUpGpu(0, { errors }))).sampled();
    expect(gpu.metrics).toMatchObject({ ...madeUpReadings, powerWatts: null });
  });

  test("a Jetson, with no bus address, driver version or readings, is listed with everything unknown", async () => {
    const { facts, gpu } = await watch({ gpus: [{ name: "Orin (nvgpu)" }] }).sampled();
    expect(facts.host.driverVersion).toBeNull();
    expect(gpu).toMatchObject({ name: "Orin (nvgpu)", state: "ok", pciAddress: null, processCount: null });
    expect(new Set(Object.values(gpu.metrics ?? {}))).toEqual(new Set([null]));
  });

  test("unified memory is marked as shared, with the host's figures and no PCIe traffic", async () => {
    const host = watch(machineWith(madeUpGpu(0, { name: "NVIDIA GB10", memoryTotal: undefined })), { tree: meminfo });
    await host.sampled();
    const { gpu } = await host.sampled();
    expect(gpu).toMatchObject({ memoryShared: true, memoryTotalBytes: 120 * GIB });
    expect(gpu.metrics).toMatchObject({ memoryUsedBytes: 20 * GIB, pcieRxBytesPerSecond: null });
  });

  test("MIG instances are listed with their memory and processes, and utilisation is unknown", async () => {
    const job = { pid: 11, bytes: GIB };
    const mig = [
      { uuid: "MIG-a", name: "MIG 1g.18gb", memoryTotal: 18 * GIB, memoryUsed: GIB, compute: [job] },
      {},
      { uuid: "MIG-b", memoryTotal: 35 * GIB, compute: [] },
    ];
    const parent = h200({ migMode: 1, mig, utilization: undefined, memoryTotal: undefined, compute: [job] });
    const { gpu } = await watch(machineWith(parent), { tree: meminfo }).sampled();
    expect(gpu).toMatchObject({ migEnabled: true, memoryShared: false, metrics: { utilizationPercent: null } });
    expect(gpu.migInstances).toEqual([
      { id: "MIG-a", name: "MIG 1g.18gb", memoryTotalBytes: 18 * GIB, memoryUsedBytes: GIB },
      { id: "MIG-b", name: null, memoryTotalBytes: 35 * GIB, memoryUsedBytes: 0 },
    ]);
    expect(gpu.processes).toMatchObject([{ pid: 11, migInstanceId: "MIG-a" }]);
  });
});

describe.concurrent("missing symbols", () => {
  const device = (...names: string[]) => names.map((name) => `nvmlDeviceGet${name}`);

  test("an old driver is read through the old ones", async () => {
    const omit = [
      "nvmlInit_v2",
      ...device("Count_v2", "HandleByIndex_v2", "PciInfo_v3", "PciInfo_v2", "MemoryInfo_v2", "EnforcedPowerLimit"),
      ...device("CurrentClocksEventReasons", "NumGpuCores", "FieldValues", "MigMode"),
    ];
    const { gpu } = await watch(machineWith(madeUpGpu(0, { busId: "0000:3B:00.0" })), { omit }).sampled();
    expect(gpu).toMatchObject({ pciAddress: "0000:3b:00.0", cores: null, powerLimitWatts: 170, migEnabled: null });
    expect(gpu.metrics).toMatchObject({ ...madeUpReadings, memoryUsedBytes: GIB + 256 * MIB });
  });

  test("a driver that has dropped the old ones is read through the new", async () => {
    const omit = device("Temperature", "FanSpeed", "MemoryInfo", "CurrentClocksThrottleReasons");
    expect((await watch(machineWith(madeUpGpu(0)), { omit }).sampled()).gpu.metrics).toMatchObject(madeUpReadings);
  });

  test("a library with almost none still lists its GPUs", async () => {
    const only = ["nvmlInit_v2", ...device("Count_v2", "HandleByIndex_v2")];
    const { gpus } = await watch(machineWith(madeUpGpu(0), madeUpGpu(1)), { only }).sampled();
    const unknown = { state: "ok", memoryShared: false, memoryTotalBytes: null, metrics: { utilizationPercent: null } };
    expect(gpus).toMatchObject([unknown, unknown]);
  });
});

describe.concurrent("identity", () => {
  test("a name that is not UTF-8 is decoded with replacement, and cannot steer a terminal", async () => {
    const name = Buffer.from([0x52, 0x54, 0x58, 0xf8, 0x1b, 0x34]);
    expect((await watch(machineWith(madeUpGpu(0, { name }))).sampled()).gpu.name).toBe("RTX\ufffd\ufffd4");
  });

  test("a PCI domain is kept, however wide", async () => {
    const gpus = ["0000000A:3B:00.0", "00010000:01:00.0"].map((busId, number) => madeUpGpu(number, { busId }));
    const view = await watch(machineWith(...gpus)).sampled();
    expect(view.gpus.map(({ pciAddress }) => pciAddress)).toEqual(["000a:3b:00.0", "10000:01:00.0"]);
  });

  test("readings follow their GPU when the indexes change", async () => {
    const [cool, hot] = [madeUpGpu(0, { temperature: 30 }), madeUpGpu(1, { temperature: 80 })];
    const host = watch(machineWith(cool, hot));
    await host.sampled();
    host.driver.change({ gpus: [hot, cool] });
    expect((await host.step()).sample.gpus).toEqual([null, null]);
    expect((await host.sampled()).gpus).toMatchObject([
      { id: hot.uuid, index: 0, metrics: { temperatureCelsius: 80 } },
      { id: cool.uuid, index: 1, metrics: { temperatureCelsius: 30 } },
    ]);
  });

  test("an id without a UUID depends on the host and the address, and two GPUs never share one", async () => {
    const machine = machineWith(
      madeUpGpu(0, { uuid: undefined }),
      madeUpGpu(1),
      madeUpGpu(2, { uuid: madeUpGpu(1).uuid }),
    );
    const [first, again, other] = await Promise.all(
      ["a", "a", "b"].map(async (machineKey) =>
        (await watch(machine, { machineKey }).sampled()).gpus.map(({ id }) => id),
      ),
    );
    expect(new Set(first).size).toBe(3);
    expect(again).toEqual(first);
    expect(other[0]).not.toBe(first[0]);
  });
});

describe.concurrent("rhythms", () => {
  test("processes are read every few seconds and facts every few minutes", async () => {
    const host = watch(machineWith(madeUpGpu(0)));
    await host.when(({ isSurveying }) => !isSurveying, 0);
    await host.when(({ gpu }) => gpu.metrics, 3);
    host.driver.changeGpu(0, { utilization: 7, compute: [{ pid: 5 }], vbios: "2" });
    const second = await host.step();
    expect(second.gpu.metrics?.utilizationPercent).toBe(7);
    expect(second.isSame).toEqual({ facts: true, status: true });
    expect((await host.when(({ gpu }) => gpu.processCount)).gpu.vbiosVersion).toBeNull();
    expect((await host.when(({ isSame }) => !isSame.facts, 100)).gpu.vbiosVersion).toBe("2");
  });

  test("a new GPU is listed with its facts within seconds", async () => {
    const host = watch(machineWith(madeUpGpu(0)));
    await host.sampled();
    host.driver.change({ gpus: [madeUpGpu(0), h200()] });
    await host.step(5);
    expect((await host.when(({ gpus }) => gpus[1]?.metrics, 0)).gpus[1].cores).toBe(16896);
  });
});
