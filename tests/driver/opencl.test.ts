import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { snapshotSchema } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import { findLibrary } from "../../agent/src/collectors/libraries";
import {
  type DriverFaults,
  h100Capture,
  h200,
  type Machine,
  machineWith,
  madeUpGpu,
  madeUpPlatform,
  poclCapture,
  standInIcd,
  standInOpencl,
} from "../stand-in";
import { parseClinfo, platformFacts } from "../support/clinfo";
import { cleanUp, runWarpwatch, scratchFolder } from "../support/processes";
import { lacks } from "../support/references";
import { type WatchOptions, watch } from "./watch";

afterAll(cleanUp);

const POCL = "/etc/OpenCL/vendors/pocl.icd";
const noLoader = lacks(findLibrary("libOpenCL.so.1") !== null, "An OpenCL loader", "apt install ocl-icd-libopencl1");
const noPocl = lacks(
  existsSync(POCL) && existsSync("/usr/bin/clinfo"),
  "PoCL or clinfo",
  "apt install pocl-opencl-icd clinfo",
);

async function survey(machine: Machine, options: WatchOptions) {
  const { facts } = await watch(machine, options).surveyed();
  if (!facts.opencl) throw new Error("OpenCL was not surveyed");
  return { ...facts.opencl, named: (name: string) => facts.opencl?.platforms.find((one) => one.name === name) };
}

/** A loader that needs no drivers, ahead of the system's. */
function withLoader(platforms: Parameters<typeof standInOpencl>[1], faults?: DriverFaults) {
  const libraries = scratchFolder();
  return { libraries, loader: standInOpencl(join(libraries, "libOpenCL.so.1"), platforms, faults) };
}

test.skipIf(noPocl)("snapshot agrees with clinfo on PoCL, needs no home and leaves no file behind", async () => {
  const env = { OCL_ICD_VENDORS: POCL, POCL_MEMORY_LIMIT: "1" };
  const reference = execFileSync("clinfo", ["--raw"], { encoding: "utf8", env: { ...process.env, ...env } });
  const TMPDIR = scratchFolder();
  const { status, stdout } = await runWarpwatch(["snapshot", "--json", "--seconds", "0"], {
    ...env,
    TMPDIR,
    HOME: "/proc",
  });
  const { platforms, loaders } = snapshotSchema.parse(JSON.parse(stdout)).opencl;
  expect(status).toBe(0);
  expect(platforms).toMatchObject(parseClinfo(reference).map(platformFacts));
  expect(platforms[0]?.devices).toMatchObject([
    { type: "cpu", gpuId: null, opencvDevice: "Portable Computing Language:CPU:0" },
  ]);
  expect(loaders[0]).toMatchObject({ defaultDevice: { platform: 0, device: 0 }, opencvDefaultDevice: null });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

describe.concurrent("OpenCL", () => {
  test("snapshot names a platform that crashes, tells OpenCV of the right loader, and exits 0", async () => {
    const { libraries, loader } = withLoader([madeUpPlatform("Crashing"), h100Capture], { "devices.0": "crash" });
    standInOpencl(join(libraries, "libOpenCL.so"), []);
    const { status, stdout } = await runWarpwatch(["snapshot", "--seconds", "0"], { LD_LIBRARY_PATH: libraries });
    expect(status).toBe(0);
    expect(stdout).toContain("OpenCL platform: Crashing\n  failed. Its driver crashed with SIGSEGV.\n");
    expect(stdout).toContain(`OPENCV_OPENCL_RUNTIME=${loader.path} OPENCV_OPENCL_DEVICE='NVIDIA CUDA:GPU:0'`);
  });

  test("two loaders that disagree are each reported as they are, with each platform once", async () => {
    const { libraries, loader } = withLoader([poclCapture, h100Capture]);
    const opencvs = standInOpencl(join(libraries, "libOpenCL.so"), [poclCapture]);
    const { platforms, loaders } = await survey(machineWith(madeUpGpu(0), h200()), { libraries });
    expect(platforms).toMatchObject([poclCapture, h100Capture].map(platformFacts));
    expect(platforms[1]?.devices[0]).toMatchObject({ gpuId: h200().uuid, opencvDevice: "NVIDIA CUDA:GPU:0" });
    const defaultDevice = { platform: 0, device: 0 };
    expect(loaders.slice(0, 2)).toMatchObject([
      {
        path: loader.path,
        names: ["libOpenCL.so.1"],
        platforms: [0, 1],
        defaultDevice,
        opencvDefaultDevice: { platform: 1, device: 0 },
      },
      { path: opencvs.path, names: ["libOpenCL.so"], platforms: [0], defaultDevice, opencvDefaultDevice: null },
    ]);
  });

  test("joins devices by address whatever their order, and lists every type", async () => {
    const at = (extension: string, values: object) => ({
      DEVICE_NAME: "Same",
      DEVICE_EXTENSIONS: extension,
      ...values,
    });
    const platform = madeUpPlatform(
      "Made-up",
      at("cl_khr_pci_bus_info", { DEVICE_PCI_BUS_INFO_KHR: "0001:03:00.0" }),
      at("cl_nv_device_attribute_query", { DEVICE_PCI_BUS_ID_NV: "2" }),
      at("cl_amd_device_attribute_query", { DEVICE_TOPOLOGY_AMD: "01:00.0" }),
      at("cl_khr_pci_bus_info", { DEVICE_PCI_BUS_INFO_KHR: "0000:03:00.0" }),
      { DEVICE_TYPE: "CL_DEVICE_TYPE_CUSTOM" },
      { DEVICE_TYPE: "CL_DEVICE_TYPE_ACCELERATOR" },
    );
    const gpus = [madeUpGpu(0), madeUpGpu(1), madeUpGpu(2, { busId: "00000001:03:00.0" })];
    const { platforms } = await survey(machineWith(...gpus), { libraries: withLoader([platform]).libraries });
    expect(platforms[0]?.devices.map(({ type, gpuId, opencvDevice }) => [type, gpuId, opencvDevice])).toEqual([
      ["gpu", gpus[2]?.uuid, "Made-up:GPU:0"],
      ["gpu", gpus[1]?.uuid, "Made-up:GPU:1"],
      ["gpu", gpus[0]?.uuid, "Made-up:GPU:2"],
      ["gpu", null, "Made-up:GPU:3"],
      ["accelerator", null, "Made-up:ACCELERATOR:0"],
      ["custom", null, null],
    ]);
    expect(platforms[0]?.devices[4]).toMatchObject({ available: null, doubleSupport: null, computeUnits: null });
  });

  test("a platform that is empty, crashes or hangs costs only its own entry", async () => {
    const platforms = [madeUpPlatform("Empty"), madeUpPlatform("Crashing", {}), madeUpPlatform("Hanging"), h100Capture];
    const { libraries } = withLoader(platforms, { "deviceInfo.1": "crash", "devices.2": "hang" });
    const found = await survey(machineWith(), { libraries, rhythm: { childSeconds: 12 } });
    expect(found.platforms).toMatchObject([
      { name: "Empty", state: "ok", devices: [] },
      { name: "Crashing", state: "failed", detail: "Its driver crashed with SIGSEGV." },
      { name: "Hanging", state: "hung", detail: "Its driver did not answer in 12 s." },
      platformFacts(h100Capture),
    ]);
    expect(found.loaders[0]).toMatchObject({ state: "ok", platforms: [0, 1, 2, 3] });
  });

  test.skipIf(noLoader).for([
    ["load", "crash", "failed"],
    ["platforms", "hang", "hung"],
  ] as const)("a driver that takes the loader down at %s by a %s is named", async ([where, fault, state]) => {
    const folder = scratchFolder();
    const bad = standInIcd(folder, "bad", [madeUpPlatform("Bad")], { [where]: fault });
    standInIcd(folder, "good", [h100Capture]);
    const found = await survey(machineWith(h200()), { env: { OCL_ICD_VENDORS: folder }, rhythm: { childSeconds: 8 } });
    expect(found.platforms).toMatchObject([
      { name: "libbad.so", state, detail: expect.stringContaining(bad.path) },
      platformFacts(h100Capture),
    ]);
    expect(found.loaders[0]).toMatchObject({ state, platforms: [] });
  });

  test.skipIf(noLoader).for(["libopen.so", "open.icd"])(
    "nothing is loaded through %s if anyone can write it",
    async (file) => {
      const folder = scratchFolder();
      const open = standInIcd(folder, "open", [madeUpPlatform("Open")]);
      standInIcd(folder, "good", [h100Capture]);
      chmodSync(join(folder, file), 0o666);
      const found = await survey(machineWith(), { env: { OCL_ICD_VENDORS: folder } });
      expect(open.users()).toEqual([]);
      expect(found.named(file)?.detail).toContain("can be written by anyone");
      expect(found.named("NVIDIA CUDA")?.devices).toHaveLength(1);
      expect(found.loaders[0]?.state).toBe("untrusted");
    },
  );

  test("a loader that anyone can write is not loaded", async () => {
    const { libraries, loader } = withLoader([h100Capture]);
    chmodSync(loader.path, 0o666);
    const { loaders } = await survey(machineWith(), { libraries });
    expect([loaders[0]?.state, loader.users()]).toEqual(["untrusted", []]);
  });

  test.skipIf(noLoader)("a driver that is registered later is found", async () => {
    const folder = scratchFolder();
    const host = watch(machineWith(), { env: { OCL_ICD_VENDORS: folder } });
    expect((await host.surveyed()).facts.opencl?.platforms).toEqual([]);
    standInIcd(folder, "nvidia", [h100Capture]);
    await host.when(({ facts }) => facts.opencl?.platforms[0]?.name === "NVIDIA CUDA", 300);
  });
});
