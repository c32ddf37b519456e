import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { machineWith, madeUpGpu, type StandInGpu } from "../stand-in";
import { cleanUp } from "../support/processes";
import { pciTree, plant, type Tree } from "./tree";
import { watch } from "./watch";

afterAll(cleanUp);

const ADDRESS = "0001:01:00.0";
const power = (status: string, files: Tree = {}) =>
  pciTree(ADDRESS, { "power/control": "auto\n", "power/runtime_status": `${status}\n\0\0\0`, ...files });
const logged = (...gpus: StandInGpu[]) => ({ ...machineWith(...gpus), logsCalls: true });
const laptopGpu = (changes: StandInGpu = {}) =>
  madeUpGpu(0, { busId: `0000${ADDRESS}`, utilization: 0, encoder: 0, decoder: 0, graphics: [{ pid: 9 }], ...changes });

describe.concurrent("releasing the driver", () => {
  test("the library is not even loaded until the time is up, and the GPUs stay listed", async () => {
    const knownGpus = (await watch(logged(madeUpGpu(0))).sampled()).facts.gpus;
    const host = watch(logged(madeUpGpu(0)), { knownGpus, releaseSeconds: 60 });
    const view = await host.step(59);
    expect(view).toMatchObject({ facts: { gpus: knownGpus }, sample: { gpus: [null] }, needsNewProcess: false });
    expect(view.source.detail).toContain("released");
    expect(readFileSync(`/proc/${host.running.child.pid}/maps`, "utf8")).not.toContain("libnvidia-ml");
    expect((await host.sampled()).source.state).toBe("ok");
  });
});

describe.concurrent("a laptop's GPU", () => {
  test("is not woken, and is sampled once something else wakes it", async () => {
    const host = watch(logged(laptopGpu()), { tree: power("suspended") });
    await host.step();
    const { gpus } = await host.step(600);
    expect(gpus).toMatchObject([{ state: "asleep", pciAddress: ADDRESS, name: "NVIDIA GPU 10de:2860" }]);
    expect(host.driver.calls()).toEqual([]);
    plant(host.root, power("active"));
    expect((await host.sampled()).gpus).toMatchObject([{ id: laptopGpu().uuid, state: "ok" }]);
  });

  test("is let go of when idle, sleeps under its own id, and is taken up again", async () => {
    const host = watch(logged(laptopGpu()), { tree: power("active") });
    const { facts } = await host.sampled();
    await host.when(() => host.driver.calls().includes("nvmlShutdown"));
    plant(host.root, power("suspended"));
    expect(await host.step(600)).toMatchObject({
      facts: { gpus: facts.gpus },
      states: "asleep",
      needsNewProcess: false,
    });
    expect(host.driver.calls().at(-1)).toBe("nvmlShutdown");
    plant(host.root, power("active"));
    expect(await host.sampled()).toMatchObject({ facts: { gpus: facts.gpus }, states: "ok" });
  });

  test("that something else keeps awake is sampled again, and for longer", async () => {
    const host = watch(logged(laptopGpu()), { tree: power("active") });
    const shutdowns = () => host.driver.calls().filter((call) => call === "nvmlShutdown").length;
    await host.when(shutdowns);
    await host.step(30);
    await host.when(({ gpu }) => gpu.metrics, 0);
    for (let round = 0; round < 5; round++) await host.step(10);
    expect(shutdowns()).toBe(1);
  });

  test("is left asleep while another GPU is sampled", async () => {
    const tree = { ...power("suspended"), ...pciTree("0000:02:00.0") };
    const host = watch(logged(laptopGpu(), madeUpGpu(1)), { tree });
    await host.when(({ states, gpus }) => states === "asleep,ok" && gpus[1].metrics);
    const before = host.driver.calls().length;
    await host.step(600);
    const calls = host.driver.calls().slice(before).join();
    expect(calls).toContain("gpus.1.");
    expect(calls).not.toContain("gpus.0.");
  });

  test.for([
    ["is busy", { utilization: 5 }, power("active")],
    ["holds a job", { compute: [{ pid: 4 }] }, power("active")],
    ["is always on", {}, power("active", { "power/control": "on\n" })],
    ["has never slept, on a host with no battery", {}, power("active", { "power/runtime_suspended_time": "0\n" })],
    ["has an unknown power state", {}, power("Unknown", { "power/control": "Unknown\n" })],
    ["only shares the address of one given to a guest", {}, power("suspended", { driver: "-> ../vfio-pci" })],
  ] as const)("is sampled on when it %s", async ([, changes, tree]) => {
    const host = watch(logged(laptopGpu(changes as StandInGpu)), { tree });
    await host.sampled();
    for (let round = 0; round < 4; round++) await host.step(10);
    expect(host.driver.calls()).not.toContain("nvmlShutdown");
  });
});
