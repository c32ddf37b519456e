import { join } from "node:path";
import { describeCores } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import {
  h100Capture,
  h200,
  machineWith,
  madeUpGpu,
  madeUpPlatform,
  type StandInGpu,
  standInCuda,
  standInOpencl,
} from "../stand-in";
import { cleanUp, scratchFolder } from "../support/processes";
import { pciTree } from "./tree";
import { watch } from "./watch";

afterAll(cleanUp);

/** Made up after NVIDIA's data sheet, on a driver too old to count cores. */
const gtx750Ti = (changes: StandInGpu = {}) =>
  madeUpGpu(1, { name: "GeForce GTX 750 Ti", capability: [5, 0], cores: undefined, encoderCapacity: 100, ...changes });

function drivers() {
  const libraries = scratchFolder();
  const cuda = standInCuda(libraries, [{ uuid: gtx750Ti().uuid, MULTIPROCESSOR_COUNT: 5, WARP_SIZE: 32 }]);
  const opencl = standInOpencl(join(libraries, "libOpenCL.so.1"), [h100Capture]);
  return { libraries, cuda, opencl };
}

describe.concurrent("an NVIDIA GPU's capability", () => {
  test("of the H200 capture is that of its data sheet, and its clocks are asked once", async () => {
    const host = watch({ ...machineWith(h200()), logsCalls: true });
    const { gpu } = await host.when(({ gpu }) => gpu?.peakFp32Gflops && gpu.pcieLink);
    expect(gpu).toMatchObject({
      architecture: "Hopper",
      smCount: 132,
      coresPerSm: 128,
      cores: 16_896,
      warpSize: 32,
      maxThreadsPerBlock: 1024,
      maxThreadsPerSm: 2048,
      sharedMemoryPerBlockBytes: 232_448,
      sharedMemoryPerSmBytes: 233_472,
      peakFp32Gflops: 66_908,
      peakBandwidthBytesPerSecond: 4_814_304_000_000,
      hasVideoDecoder: true,
      hasVideoEncoder: false,
      eccEnabled: true,
      vbiosVersion: "96.00.A5.00.1A",
      defaultPowerLimitWatts: 700,
      integrated: false,
      pcieLink: { generation: 5, width: 16 },
      pcieCard: { generation: 5, width: null },
      pcieSlot: null,
      nvlinkCount: null,
      numaNode: null,
    });
    host.driver.changeGpu(0, { eccMode: 0, nvlinks: [1, 0, 1], pcieGeneration: 1 });
    const later = await host.when(({ gpu }) => gpu?.nvlinkCount && gpu.pcieLink?.generation === 1, 300);
    expect(later.gpu).toMatchObject({ eccEnabled: false, nvlinkCount: 3, nvlinkActiveCount: 2, maxSmClockMhz: 1980 });
    expect(host.driver.calls().filter((call) => call.includes("MaxClockInfo"))).toHaveLength(2);
  });

  test("comes from CUDA by UUID or address, whatever CUDA_VISIBLE_DEVICES says, but not a MIG instance's", async () => {
    const libraries = scratchFolder();
    const clocks = { CLOCK_RATE: 1_085_000, MEMORY_CLOCK_RATE: 2_700_000, GLOBAL_MEMORY_BUS_WIDTH: 128 };
    standInCuda(libraries, [
      { busId: "0000:03:00.0", MULTIPROCESSOR_COUNT: 16 },
      { uuid: gtx750Ti().uuid, MULTIPROCESSOR_COUNT: 5, ...clocks },
      { busId: "0000:01:00.0", MULTIPROCESSOR_COUNT: 10, MAX_THREADS_PER_MULTIPROCESSOR: 4096 },
    ]);
    const future = madeUpGpu(0, { capability: [99, 0], cores: 2560 });
    const divided = madeUpGpu(2, { capability: [9, 0], cores: 16_896, migMode: 1 });
    const host = watch(machineWith(future, gtx750Ti(), divided), { libraries, env: { CUDA_VISIBLE_DEVICES: "" } });
    const { gpus } = await host.surveyed();
    expect(gpus.map(describeCores)).toEqual([
      "10 compute units × 256 = 2560 cores",
      "5 compute units × 128 = 640 cores",
      "132 compute units × 128 = 16896 cores",
    ]);
    expect(gpus[0]).toMatchObject({ architecture: null, maxThreadsPerSm: 4096, hasVideoDecoder: null });
    expect(gpus[1]).toMatchObject({ peakFp32Gflops: 1389, peakBandwidthBytesPerSecond: 86.4e9, hasVideoEncoder: true });
  });

  test("claims no video engine that a model may lack", async () => {
    const gpus = [
      madeUpGpu(0, { name: "NVIDIA GeForce MX450", encoderCapacity: 100 }),
      madeUpGpu(1, { name: "NVIDIA RTX A6000", encoderCapacity: 100 }),
      madeUpGpu(2),
      madeUpGpu(3, { capability: [3, 5] }),
    ];
    const view = await watch(machineWith(...gpus)).sampled();
    const engines = view.gpus.map(({ hasVideoDecoder, hasVideoEncoder }) => `${hasVideoDecoder} ${hasVideoEncoder}`);
    expect(engines).toEqual(["null null", "true true", "null false", "null null"]);
  });

  test("comes from OpenCL when CUDA crashes", async () => {
    const libraries = scratchFolder();
    standInCuda(libraries, [], { load: "crash" });
    const device = { DEVICE_NAME: "GeForce GTX 750 Ti", DEVICE_VENDOR_ID: "0x10de", DEVICE_MAX_COMPUTE_UNITS: "5" };
    standInOpencl(join(libraries, "libOpenCL.so.1"), [madeUpPlatform("NVIDIA CUDA", device)]);
    const { gpu } = await watch(machineWith(gtx750Ti()), { libraries, omit: ["nvmlDeviceGetNumGpuCores"] }).surveyed();
    expect(gpu).toMatchObject({ smCount: 5, cores: 640 });
  });

  test("is asked of CUDA and OpenCL again only when the driver changes", async () => {
    const { libraries, cuda, opencl } = drivers();
    const host = watch(machineWith(gtx750Ti()), { libraries });
    await host.surveyed();
    const before = [cuda.users().length, opencl.users().length];
    await host.step(600);
    await host.surveyed();
    expect([cuda.users().length, opencl.users().length]).toEqual(before);
    host.driver.change({ driverVersion: "999.1" });
    await host.when(() => cuda.users().length > (before[0] ?? 0) && opencl.users().length > (before[1] ?? 0), 3);
  });

  test("stays as it was through a restart with the driver released, which no child touches", async () => {
    const { libraries, cuda, opencl } = drivers();
    const first = await watch(machineWith(gtx750Ti()), { libraries }).surveyed();
    expect(first.gpu?.cores).toBe(640);
    const { driverVersion, cudaVersion } = first.facts.host;
    const knownDrivers = { nvidia: { driverVersion, cudaVersion }, opencl: first.facts.opencl };
    const loads = () => cuda.users().length + opencl.users().length;
    const before = loads();
    const host = watch(machineWith(gtx750Ti()), {
      libraries,
      knownGpus: first.facts.gpus,
      knownDrivers,
      releaseSeconds: 1e6,
    });
    expect((await host.surveyed()).facts).toEqual(first.facts);
    expect(loads()).toBe(before);
    const seen = [await host.step(1e6)];
    await host.when((view) => seen.push(view) && loads() > before && !view.isSurveying);
    for (const { facts } of [...seen, await host.step()]) expect(facts).toEqual(first.facts);
  });

  test.for([
    ["asleep", gtx750Ti(), pciTree("0000:02:00.0", { "power/runtime_status": "suspended\n" })],
    ["hung", gtx750Ti({ hangsIn: "Temperature" }), {}],
  ] as const)("is not asked while a GPU is %s", async ([state, gpu, tree]) => {
    const { libraries, cuda, opencl } = drivers();
    const { facts } = await watch(machineWith(gpu), { libraries, tree }).surveyed();
    expect([cuda.users(), opencl.users()]).toEqual([[], []]);
    expect(facts.opencl?.loaders[0]).toMatchObject({ state: "skipped", detail: expect.stringContaining(state) });
  });
});
