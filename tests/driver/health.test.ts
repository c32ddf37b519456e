import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unknownGpuHealth } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import { h200, machineWith, madeUpGpu, nvmlError, standInCuda } from "../stand-in";
import { cleanUp, scratchFolder } from "../support/processes";
import { pciTree, plant } from "./tree";
import { type View, watch } from "./watch";

afterAll(cleanUp);

const cudaOf = ({ status }: View) => status.health?.cuda;
const MODULE = { "sys/module/nvidia/version": "580.1.2\n" };

describe.concurrent("a GPU's health", () => {
  test("of the H200 capture is sound and steady, and each fault shows within its rhythm", async () => {
    const host = watch(machineWith(h200({ nvlinks: [1, 1, 1] })), { omit: ["nvmlDeviceGetGpuFabricInfo"] });
    const sound = await host.when(
      ({ gpu, status }) => gpu?.health?.pcieReplaysLately === 0 && status.health?.idleSince,
      5,
    );
    expect(sound.gpu.health).toEqual({
      ...unknownGpuHealth,
      ...{ persistenceEnabled: true, computeMode: "default", slowdownCelsius: 89, nvlinkMostActiveCount: 3 },
      ...{ eccEnabledPending: true, eccEnabledByDefault: true, migEnabledPending: false },
      ...{ uncorrectedErrors: 0, correctedErrors: 0, uncorrectedErrorsEver: 0, pcieReplays: 0, pcieReplaysLately: 0 },
      ...{ remappedRows: 0, remappedRowsUncorrectable: 0, remapPending: false, remapFailed: false },
      ...{ sramThresholdExceeded: false, vgpuLicence: "not-needed" },
    });
    await host.surveyed();
    expect((await host.step(15)).isSame).toEqual({ facts: true, status: true });

    host.driver.changeGpu(0, {
      ...{ persistence: 0, computeMode: 2, pendingMigMode: 1, powerLimitMilliwatts: 400_000 },
      ...{ correctedErrors: [7, 70], uncorrectedErrors: [2, 5], remappedRows: [1, 2, 1, 1], sramThresholdExceeded: 1 },
      ...{ eccMode: 0, pendingEccMode: 1, nvlinks: [1, 0, 1], pcieReplays: 40, applicationClocks: { 1: 900, 2: 1593 } },
      ...{ retiredPages: [3, 1], retirementPending: 1, fabricState: 3, fabricStatus: 999, recoveryAction: 2 },
    });
    expect((await host.step(5)).gpu).toMatchObject({
      powerLimitWatts: 400,
      health: {
        ...{ persistenceEnabled: false, computeMode: "prohibited", migEnabledPending: true },
        ...{ correctedErrors: 7, uncorrectedErrors: 2, uncorrectedErrorsEver: 5, sramThresholdExceeded: true },
        ...{ remappedRows: 3, remappedRowsUncorrectable: 2, remapPending: true, remapFailed: true },
      },
    });
    expect((await host.step(7)).gpu).toMatchObject({
      eccEnabled: false,
      nvlinkActiveCount: 2,
      health: {
        ...{ eccEnabledPending: true, nvlinkMostActiveCount: 3, pcieReplays: 40, pcieReplaysLately: 40 },
        ...{ applicationSmClockMhz: 900, applicationMemoryClockMhz: 1593, retiredPages: 4, retirementPending: true },
        ...{ fabric: { state: "completed", error: "NVML error 999" }, recoveryAction: "reboot" },
      },
    });
    expect((await host.step(600)).gpu.health).toMatchObject({ pcieReplays: 40, pcieReplaysLately: 0 });

    host.driver.changeGpu(0, { error: nvmlError.gpuIsLost });
    await host.when(({ gpu }) => gpu.state === "lost" && gpu.health === null);
    host.driver.changeGpu(0, { error: undefined });
    expect((await host.when(({ gpu }) => gpu.health)).gpu.health).toMatchObject({ remapFailed: true, retiredPages: 4 });
  });

  test("follows a virtual GPU's own licence, whatever other features have", async () => {
    const licences = (state: number) => [
      { feature: 2, state: 1 - state },
      { feature: 1, state },
    ];
    const host = watch(machineWith(madeUpGpu(0, { licences: licences(0) })));
    await host.when(({ gpu }) => gpu?.health?.vgpuLicence === "missing");
    host.driver.changeGpu(0, { licences: licences(1) });
    await host.when(({ gpu }) => gpu.health?.vgpuLicence === "held", 30);
    host.driver.changeGpu(0, { licences: [{ feature: 2, state: 1 }] });
    await host.when(({ gpu }) => gpu.health?.vgpuLicence === null, 30);
  });

  test("is unknown where a card has no such thing, and an older driver's fabric call is used", async () => {
    const thresholds = { 1: 95, 2: 0, 3: 93, 5: 83 };
    const other = madeUpGpu(1, { thresholds, fabricState: 2, defaultApplicationClocks: { 1: 1410, 2: 1215 } });
    const machine = machineWith(madeUpGpu(0, { fabricState: 0 }), other);
    const healthMemory = { mostNvlinks: { [other.uuid ?? ""]: 12 }, activePorts: [] };
    const { gpus } = await watch(machine, { omit: ["nvmlDeviceGetGpuFabricInfoV"], healthMemory }).sampled();
    expect(gpus[0]?.health).toEqual(unknownGpuHealth);
    expect(gpus[1]?.health).toEqual({
      ...unknownGpuHealth,
      ...{ slowdownCelsius: 95, maxOperatingCelsius: 93, targetCelsius: 83, nvlinkMostActiveCount: 12 },
      ...{ defaultApplicationSmClockMhz: 1410, defaultApplicationMemoryClockMhz: 1215 },
      fabric: { state: "in-progress", error: null },
    });
  });
});

describe.concurrent("a host's health", () => {
  test("has CUDA's failure with its causes, but not one of the agent's confinement, and then its order", async () => {
    const [first, second] = [madeUpGpu(1), madeUpGpu(2)];
    const libraries = scratchFolder();
    standInCuda(libraries, [{ initStatus: 999 }]);
    const tree = {
      ...MODULE,
      "dev/nvidiactl": "",
      "dev/nvidia0": "",
      "usr/local/cuda-13.1/compat/libcuda.so.590.1": "",
    };
    const root = plant(scratchFolder(), tree);
    chmodSync(join(root, "dev/nvidiactl"), 0o666);
    chmodSync(join(root, "dev/nvidia0"), 0o660);
    const host = watch(machineWith(first, second), { root, libraries });
    expect(cudaOf(await host.when((view) => cudaOf(view)?.forwardCompatibleVersion, 0))).toMatchObject({
      ...{ state: "failed", errorCode: 999, uvmLoaded: false, deniedDevices: ["/dev/nvidia0"] },
      forwardCompatibleVersion: "13.1",
    });

    chmodSync(join(plant(root, { "usr/bin/nvidia-modprobe": "" }), "usr/bin/nvidia-modprobe"), 0o4644);
    await host.step(60);
    const confined = await host.when((view) => !cudaOf(view), 0);
    expect(confined.status.health?.unseen.cuda).toContain("nvidia-modprobe -u");

    rmSync(join(libraries, "libcuda.so.1"));
    standInCuda(libraries, [{ uuid: second.uuid }, { uuid: first.uuid }]);
    plant(root, { "sys/module/nvidia_uvm/refcnt": "0" });
    await host.step(30);
    expect(cudaOf(await host.when(cudaOf, 0))).toMatchObject({ state: "ok", order: [second.uuid, first.uuid] });
  });

  test("says nothing of the driver while it is released, and then has Xids from NVML and idle GPUs", async () => {
    const gpu = madeUpGpu(0, { utilization: 0, encoder: 0, decoder: 0, compute: [{ pid: 9 }] });
    const tree = pciTree("0000:01:00.0");
    const host = watch(machineWith(gpu), { tree, releaseSeconds: 10, xidsAfterSeconds: -1, exemptChecks: ["ecc-off"] });
    const { health } = (await host.step()).status;
    expect(health).toMatchObject({ nvidiaOnBus: null, cuda: null, xids: null, exemptChecks: ["ecc-off"] });
    expect(health?.unseen).toMatchObject({
      nvidiaOnBus: expect.stringContaining("released"),
      xids: expect.stringContaining("CAP_SYSLOG"),
    });

    await host.when(({ status }) => status.health?.xids, 5);
    host.driver.changeGpu(0, { xids: [79] });
    const { status, xids } = await host.when((view) => view.xids?.length, 5);
    expect(xids).toMatchObject([{ xid: 79 }]);
    expect(status.health).toMatchObject({ xids: [{ code: 79, gpuId: gpu.uuid, count: 1 }], sxids: null });

    const idle = await host.when((view) => view.status.health?.idleSince?.length, 30);
    expect(idle.status.health?.idleSince).toEqual([{ gpuId: gpu.uuid, second: expect.any(Number) }]);
    host.driver.changeGpu(0, { utilization: 1 });
    await host.when((view) => view.status.health?.idleSince?.length === 0, 5);
  });

  test("has each JIT cache as its process finds it, and who maps OpenCL, on a GPU or not", async () => {
    const processOf = (pid: number, ...variables: string[]) => ({
      [`proc/${pid}/cmdline`]: "job\0",
      [`proc/${pid}/status`]: "Name:\tjob\nUid:\t7001\t7001\t7001\t7001\nGid:\t7001\t7001\t7001\t7001\n",
      [`proc/${pid}/environ`]: [...variables, ""].join("\0"),
    });
    const forced = "CUDA_FORCE_PTX_JIT=1";
    const root = plant(scratchFolder(), {
      ...processOf(11, forced, "CUDA_CACHE_DISABLE=1"),
      ...processOf(12, forced, "HOME=/home/other"),
      ...processOf(13, forced, "CUDA_CACHE_PATH=/cache", "CUDA_CACHE_MAXSIZE=100"),
      ...processOf(14, forced, "CUDA_CACHE_PATH=/cache/new"),
      ...processOf(15, "CUDA_CACHE_DISABLE=1"),
      "proc/15/maps": "1000-2000 r-xp 00000000 08:01 5 /usr/lib/libc.so.6\n",
      "proc/16/maps": "1000-2000 r-xp 00000000 08:01 6 /usr/lib/libOpenCL.so.1.0.0\n",
      "home/other/.profile": "",
      "cache/a/b/kernel": "x".repeat(95),
    });
    chmodSync(join(root, "home/other"), 0o755);
    chmodSync(join(root, "cache"), 0o777);
    const compute = [11, 12, 13, 14, 15].map((pid) => ({ pid }));
    const host = watch(machineWith(madeUpGpu(0, { compute })), { root, binaries: [] });
    const isIn = ({ status }: View) => status.health?.jitCaches?.length === 4 && status.health.openclPids?.length;
    expect((await host.when(isIn, 10)).status.health).toMatchObject({
      openclPids: [16],
      jitCaches: [
        { pid: 11, state: "off" },
        { pid: 12, state: "unwritable", path: "/home/other/.nv/ComputeCache" },
        { pid: 13, state: "full" },
        { pid: 14, state: "ok" },
      ],
    });
  });

  test("on a crowded host, follows OpenCL's users between the rarer listings of its processes", async () => {
    const maps = "1000-2000 r-xp 00000000 08:01 6 /usr/lib/libOpenCL.so.1.0.0\n";
    const crowd = Object.fromEntries(Array.from({ length: 1000 }, (_, pid) => [`proc/${100 + pid}`, ""]));
    const rhythm = { settleSeconds: 0 };
    const host = watch(machineWith(madeUpGpu(0)), { tree: { ...crowd, "proc/2000/maps": maps }, binaries: [], rhythm });
    const usersAre = (pids: string) => host.when(({ status }) => status.health?.openclPids?.join() === pids, 60);
    await usersAre("2000");
    rmSync(join(host.root, "proc/2000"), { recursive: true });
    await usersAre("");
    plant(host.root, { "proc/2001/maps": maps });
    await usersAre("2001");
  });
});
