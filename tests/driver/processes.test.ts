import { execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { showsHostPids } from "../../agent/src/collectors/processes/namespace";
import { machineWith, madeUpGpu, type StandInProcess } from "../stand-in";
import { cleanUp, scratchFolder, startProcess } from "../support/processes";
import { plant, type Tree } from "./tree";
import { watch } from "./watch";

afterAll(cleanUp);

function processTree(pid: number, words: string[], { uid = 1234, started = 100 } = {}): Tree {
  return {
    [`proc/${pid}/stat`]: `${pid} (a) b) S ${"0 ".repeat(18)}${started} 0 0\n`,
    [`proc/${pid}/status`]: `Name:\tpython\nUid:\t${uid}\t${uid}\t${uid}\t${uid}\n`,
    [`proc/${pid}/cmdline`]: words.map((word) => `${word}\0`).join(""),
  };
}

const accounts = { "etc/passwd": "ada:x:1234:1234::/home/ada:/bin/sh\n" };
const jobs = (count: number, first = 1): StandInProcess[] =>
  Array.from({ length: count }, (_, number) => ({ pid: first + number, bytes: 2 ** 33 - number }));
const running = (...compute: StandInProcess[]) => machineWith(madeUpGpu(0, { compute }));

describe.concurrent("the driver's lists", () => {
  const list = "nvmlDeviceGetComputeRunningProcesses";

  test.for([
    ["_v2 on driver 535.54", "535.54.03", 32, []],
    ["_v1 when there is no _v2", "450.80.02", 32, [`${list}_v2`]],
    ["_v3 alone on driver 535.54", "535.54.03", 32, [list, `${list}_v2`]],
    ["_v3 alone on driver 535.104", "535.104.05", 24, [list, `${list}_v2`]],
  ] as const)("are read at the record size of %s", async ([, driverVersion, v3RecordBytes, omit]) => {
    const { gpu } = await watch(
      { ...running(...jobs(3)), driverVersion, v3RecordBytes },
      { omit: [...omit] },
    ).sampled();
    expect(gpu.processes?.map(({ pid, memoryBytes }) => ({ pid, bytes: memoryBytes }))).toEqual(jobs(3));
  });

  test("grow the buffer as often as told to, and the largest processes are listed", async () => {
    const compute = jobs(1000).reverse();
    const { gpu } = await watch(machineWith(madeUpGpu(0, { compute, understatesProcesses: true }))).sampled();
    expect(gpu.processCount).toBe(1000);
    expect(gpu.processes?.map(({ pid }) => pid)).toEqual(jobs(256).map(({ pid }) => pid));
  });

  test("of compute, MPS and graphics are joined, with unknown memory as null", async () => {
    const both = { pid: 1, bytes: 30 };
    const lists = { compute: [both], mps: [{ pid: 2, bytes: 20 }], graphics: [both, { pid: 3 }] };
    expect((await watch(machineWith(madeUpGpu(0, lists))).sampled()).gpu.processes).toMatchObject([
      { pid: 1, type: "compute", memoryBytes: 30 },
      { pid: 2, type: "compute", memoryBytes: 20 },
      { pid: 3, type: "graphics", memoryBytes: null, user: null, command: null },
    ]);
  });

  test("of thousands of processes with long commands fit in one message", async () => {
    const compute = jobs(300);
    const tree = Object.assign({}, ...compute.map(({ pid }) => processTree(pid, ["語".repeat(1200)])));
    const host = watch(machineWith(...Array.from({ length: 16 }, (_, n) => madeUpGpu(n, { compute }))), { tree });
    const { gpus } = await host.when(
      ({ gpus }) => gpus.length === 16 && gpus.every((gpu) => gpu.processes?.[0]?.command),
    );
    expect(gpus.map(({ processCount }) => processCount)).toEqual(Array(16).fill(300));
  });
});

describe.concurrent("names", () => {
  test("a real process has its user and its command without the secret", async () => {
    const { child } = startProcess("sh", ["-c", "read line", "--api-key", "hunter2"]);
    const host = watch(running({ pid: child.pid ?? 0 }), { root: "/" });
    const named = { user: userInfo().username, command: "sh -c read line --api-key [redacted]" };
    // The suite may itself run in a container, where this process is not known to be the driver's.
    const expected = showsHostPids("/") ? named : { user: null, command: null };
    const { gpu } = await host.when(({ gpu }) => gpu?.processes?.[0]?.user === expected.user);
    expect(gpu.processes).toMatchObject([expected]);
  });

  test("a reused pid gets the new process's name, and a user without one its number", async () => {
    const host = watch(running({ pid: 7 }), { tree: { ...accounts, ...processTree(7, ["python", "train.py"]) } });
    const first = await host.when(({ gpu }) => gpu?.processes?.[0]?.user);
    expect(first.gpu.processes).toMatchObject([{ user: "ada", command: "python train.py" }]);
    plant(host.root, processTree(7, ["blender"], { uid: 54321, started: 200 }));
    await host.step(15);
    const second = await host.when(({ gpu }) => gpu.processes?.[0]?.user, 0.5);
    expect(second.gpu.processes).toMatchObject([{ user: "54321", command: "blender" }]);
  });

  test("a secret is removed before a long command is cut", async () => {
    const words = ["x".repeat(1000), "redis://user:a-very-long-password-indeed@host", "y".repeat(20_000)];
    const host = watch(running({ pid: 7 }), { tree: processTree(7, words) });
    const { gpu } = await host.when(({ gpu }) => gpu?.processes?.[0]?.command);
    expect(gpu.processes?.[0].command).toBe(`${words[0]} redis://[redacted]@hos…`);
  });

  test("inside a container, only a process that has a GPU open is matched to the driver's pid", async () => {
    const tree = {
      ...accounts,
      "proc/self/ns/pid": "-> pid:[4026532501]",
      ...processTree(7, ["an-unrelated-shell"]),
      "proc/7/fd/0": "-> /dev/null",
      ...processTree(8, ["python"]),
      "proc/8/fd/5": "-> /dev/nvidiactl",
    };
    const { gpu } = await watch(running(...jobs(2, 7)), { tree }).when(({ gpu }) => gpu?.processes?.[1]?.user);
    expect(gpu.processes).toMatchObject([
      { pid: 7, user: null, command: null, memoryBytes: 2 ** 33 },
      { pid: 8, user: "ada", command: "python" },
    ]);
  });

  test("a command line that blocks holds up neither sampling nor exit", async () => {
    const { "proc/7/cmdline": _, ...tree } = processTree(7, []);
    const root = plant(scratchFolder(), tree);
    execFileSync("mkfifo", [join(root, "proc/7/cmdline")]);
    const host = watch(running({ pid: 7 }), { root });
    await host.sampled();
    expect((await host.when(({ gpu }) => gpu.metrics, 5)).gpu.processes).toMatchObject([{ pid: 7, command: null }]);
    host.running.child.stdin.end();
    expect(await host.running.exited).toBe(0);
  });
});
