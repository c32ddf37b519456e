import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { snapshotSchema } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import { h200, type Machine, machineWith, madeUpGpu, nvmlError, standIn } from "../stand-in";
import { cleanUp, runWarpwatch, scratchFolder } from "../support/processes";
import { plant } from "./tree";

afterAll(cleanUp);

async function snapshot(machine: Machine, ...args: string[]) {
  const { status, stdout, stderr } = await runWarpwatch(["snapshot", ...args], standIn(machine).env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

const json = async (machine: Machine, ...args: string[]) =>
  snapshotSchema.parse(JSON.parse(await snapshot(machine, "--json", ...args)));

describe.concurrent("warpwatch snapshot", () => {
  test("does not load a driver that another user could have replaced", async () => {
    const machine = standIn({ ...machineWith(h200()), logsCalls: true });
    const folder = scratchFolder();
    cpSync(machine.env.LD_LIBRARY_PATH, folder, { recursive: true });
    chmodSync(join(folder, "libnvidia-ml.so.1"), 0o666);
    const env = { ...machine.env, LD_LIBRARY_PATH: folder };
    const { sources, gpus } = JSON.parse((await runWarpwatch(["snapshot", "--json", "--seconds", "0"], env)).stdout);
    expect(sources[0]).toMatchObject({ state: "failed", detail: expect.stringContaining("can be written by anyone") });
    expect([gpus, machine.calls()]).toEqual([[], []]);
  });

  test("prints a GPU for people, with what is unknown as not reported", async () => {
    const mig = [{ uuid: "MIG-a", memoryTotal: 2 ** 34 }];
    const root = plant(scratchFolder(), { "etc/hostname": "node7\n" });
    const text = await snapshot(
      machineWith(h200({ compute: [{ pid: 7, bytes: 2 ** 31 }], migMode: 1, mig })),
      "--root",
      root,
    );
    expect(text).toMatch(/^Host: node7\n/);
    expect(text).toContain("GPU 0: NVIDIA H200\n");
    expect(text).toMatch(/Power +84\.1 W\n.*Fan +not reported\n.*Throttle reasons +idle\n/s);
    expect(text).toContain("132 compute units × 128 = 16896 cores\n");
    expect(text).toMatch(/66\.9 TFLOP\/s\n.*4814\.3 GB\/s.*decoder: yes, encoder: no\n.*Gen5 x16 now, card Gen5\n/s);
    expect(text).toMatch(/MIG-a +not reported +0 MiB +16\.0 GiB\n/);
    expect(text).toMatch(/7 +not reported +2\.0 GiB +not reported +- +not reported\n/);
  });

  test("prints all of a long answer into a pipe, and exits 0, with GPUs lost and hung", async () => {
    const compute = Array.from({ length: 256 }, (_, pid) => ({ pid }));
    const faulty = [madeUpGpu(0, { error: nvmlError.gpuIsLost }), madeUpGpu(1, { hangsIn: "Temperature" })];
    const { gpus } = await json(machineWith(...faulty, madeUpGpu(2, { compute }), madeUpGpu(3, { compute })));
    expect(gpus.map(({ state, metrics, processes }) => [state, metrics.utilizationPercent, processes.length])).toEqual([
      ["lost", null, 0],
      ["hung", null, 0],
      ["ok", 42, 256],
      ["ok", 42, 256],
    ]);
  });

  test("gives up on a driver that never starts", async () => {
    expect(await json({ gpus: [], hangsIn: "nvmlInit" })).toMatchObject({ sources: [{ state: "hung" }, {}], gpus: [] });
  });

  test("says when there is no driver", async () => {
    const text = await snapshot({ gpus: [], error: nvmlError.driverNotLoaded }, "--root", scratchFolder());
    expect(text).toMatch(/nvml: absent\. The NVIDIA driver is not loaded.*No GPUs were found/s);
  });

  test("says when the library is broken", async () => {
    const LD_LIBRARY_PATH = plant(scratchFolder(), { "libnvidia-ml.so.1": "" });
    const { status, stdout } = await runWarpwatch(["snapshot", "--seconds", "0"], { LD_LIBRARY_PATH });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/nvml: failed.*does not load.*too short/)]);
  });

  test.for([
    ["--root", "/nowhere"],
    ["--seconds", "soon"],
  ])("refuses %s %s", async (args) => {
    const { status, stderr } = await runWarpwatch(["snapshot", ...args]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(args[1])]);
  });
});
