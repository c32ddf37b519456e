import { readdirSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { machineWith, madeUpGpu, nvmlError } from "../stand-in";
import { cleanUp } from "../support/processes";
import { pciTree } from "./tree";
import { watch } from "./watch";

afterAll(cleanUp);

const pair = () => machineWith(madeUpGpu(0, { compute: [{ pid: 5 }] }), madeUpGpu(1));

describe.concurrent("one GPU's fault", () => {
  test("a GPU that falls off the bus is lost and keeps its identity, the other reports on, and it can return", async () => {
    const host = watch(pair());
    const { facts } = await host.sampled();
    host.driver.changeGpu(0, { error: nvmlError.gpuIsLost });
    await host.when(({ states }) => states === "lost,ok");
    const later = await host.when(({ gpus }) => gpus[1].metrics, 600);
    expect(later).toMatchObject({
      facts: { gpus: facts.gpus },
      states: "lost,ok",
      source: { state: "ok" },
      needsNewProcess: false,
    });
    expect(later.gpu).toMatchObject({ processes: [], processCount: null });
    host.driver.changeGpu(0, { error: undefined });
    expect(await host.sampled()).toMatchObject({ facts: { gpus: facts.gpus }, states: "ok,ok" });
  });

  test("a GPU that is lost from the start is listed at its address", async () => {
    const tree = { ...pciTree("0000:01:00.0"), ...pciTree("0000:02:00.0") };
    const host = watch(machineWith(madeUpGpu(0, { error: nvmlError.gpuIsLost }), madeUpGpu(1)), { tree });
    const { gpu } = await host.when(({ gpus }) => gpus[1]?.metrics);
    expect(gpu).toMatchObject({ state: "lost", index: 0, pciAddress: "0000:01:00.0" });
    host.driver.changeGpu(0, { error: undefined });
    expect((await host.sampled()).gpus.map(({ id }) => id)).toEqual(pair().gpus.map(({ uuid }) => uuid));
  });

  test("a GPU that vanishes from the driver's count is lost", async () => {
    const host = watch(pair());
    await host.sampled();
    host.driver.change({ gpus: [madeUpGpu(1)] });
    const { gpus } = await host.when(({ gpus }) =>
      gpus.some(({ id, index }) => id === madeUpGpu(1).uuid && index === 0),
    );
    expect(gpus.filter(({ state }) => state === "lost")).toMatchObject([{ id: madeUpGpu(0).uuid }]);
  });

  test("a GPU that a cgroup hides is not listed", async () => {
    const host = watch(machineWith(madeUpGpu(0, { error: nvmlError.noPermission }), madeUpGpu(1)));
    expect(await host.sampled()).toMatchObject({ gpus: [{ index: 1 }], source: { state: "ok" } });
  });

  test("a blocked call makes its GPU hung, takes no more threads, and its late answer is thrown away", async () => {
    const host = watch(pair());
    const threads = () => readdirSync(`/proc/${host.running.child.pid}/task`).length;
    await host.sampled();
    host.driver.changeGpu(0, { hangsIn: "Decoder", utilization: 99 });
    expect((await host.step()).gpu.metrics).toBeNull();
    await host.when(({ states }) => states === "hung,ok");
    const before = threads();
    for (let second = 0; second < 10; second++) {
      const view = await host.when(({ gpus }) => gpus[1].metrics, 60);
      expect(view).toMatchObject({ states: "hung,ok", isStuck: true, needsNewProcess: false, gpu: { processes: [] } });
    }
    expect(threads()).toBeLessThanOrEqual(before);

    host.driver.changeGpu(0, { hangsIn: undefined, utilization: 1 });
    const recovered = await host.sampled();
    expect(recovered.gpu).toMatchObject({ state: "ok", processCount: 1, metrics: { utilizationPercent: 1 } });
  });

  test("a GPU that blocks before it gives its name is hung, and the other reports meanwhile", async () => {
    const host = watch(machineWith(madeUpGpu(0, { hangsIn: "nvml" }), madeUpGpu(1)));
    expect((await host.sampled()).gpus).toMatchObject([{ index: 1 }]);
    expect((await host.when(({ gpus }) => gpus.length === 2, 10)).gpu.state).toBe("hung");
  });

  test("the process ends while a thread is stuck", async () => {
    const host = watch(machineWith(madeUpGpu(0, { hangsIn: "Power" })));
    await host.when(({ states }) => states === "hung");
    host.running.child.stdin.end();
    expect(await host.running.exited).toBe(0);
  });
});

describe.concurrent("the driver's fault", () => {
  test("a driver that blocks as it starts is hung, and is used once it answers", async () => {
    const host = watch({ ...pair(), hangsIn: "nvmlInit" });
    const { source, isStuck } = await host.when(({ source }) => source.state === "hung", 10);
    expect([source.detail, isStuck]).toEqual([expect.stringContaining("dmesg"), true]);
    host.driver.change({ hangsIn: undefined });
    expect((await host.sampled()).source.state).toBe("ok");
  });

  test("a version mismatch is named, keeps the known GPUs listed, and asks for a new process", async () => {
    const knownGpus = (await watch(pair()).sampled()).facts.gpus;
    const tree = { "sys/module/nvidia/version": "550.54.14\n\0\0" };
    const host = watch({ ...pair(), errorUntilRestart: nvmlError.versionMismatch }, { knownGpus, tree });
    const first = await host.when(({ source }) => source.state === "failed", 0);
    expect(first.source.detail).toMatch(/version mismatch.*\(550\.54\.14\).*Reboot/);
    expect(first).toMatchObject({ facts: { gpus: knownGpus }, states: "lost,lost", needsNewProcess: false });
    expect((await host.step(15)).needsNewProcess).toBe(true);
  });

  test("a module that is loaded later is picked up by the same process", async () => {
    const host = watch({ ...pair(), error: nvmlError.driverNotLoaded }, { tree: pciTree("0000:01:00.0") });
    expect((await host.when(({ source }) => source.state === "failed")).source.detail).toContain("modprobe");
    host.driver.change({ error: undefined });
    expect(await host.sampled()).toMatchObject({ source: { state: "ok" }, needsNewProcess: false });
  });

  test("a library on a host with no GPU is no failure", async () => {
    const host = watch({ gpus: [], error: nvmlError.driverNotLoaded });
    await host.when(({ source }) => source.state === "absent");
    expect(await host.step(3600)).toMatchObject({ gpus: [], needsNewProcess: false });
  });

  test("NVML that dies inside a container is named, and asks for a new process", async () => {
    const host = watch(pair());
    const { facts } = await host.sampled();
    host.driver.change({ errorUntilRestart: nvmlError.unknown });
    const view = await host.when(({ needsNewProcess }) => needsNewProcess, 5);
    expect(view).toMatchObject({ facts: { gpus: facts.gpus }, states: "lost,lost", source: { state: "failed" } });
    expect(view.source.detail).toMatch(/error 999.*container/);
  });
});
