import { execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { showsHostPids } from "../../agent/src/collectors/processes/namespace";
import { machineWith, madeUpGpu, type StandInProcess } from "../stand-in";
import { cleanUp, repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { plant, type Tree } from "./tree";
import { type View, watch } from "./watch";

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

describe.concurrent("load", () => {
  const loadsIn = ({ gpu }: View) => gpu?.processes?.map(({ utilizationPercent }) => `${utilizationPercent}`).join();
  const sampling = (...percents: number[]) => ({ loads: percents.map((percent) => ({ pid: 1, percent })) });

  test("is the mean of a process's valid samples, and small changes do not resend the status", async () => {
    const host = watch(machineWith(madeUpGpu(0, { compute: jobs(2), ...sampling(60, 80, 1980) })));
    await host.when((view) => loadsIn(view) === "70,0", 9);
    host.driver.changeGpu(0, sampling(73));
    expect(loadsIn(await host.step(9))).toBe("70,0");
    host.driver.changeGpu(0, sampling(20));
    await host.when((view) => loadsIn(view) === "20,0", 9);
  });

  test("is unknown on a busy GPU whose samples name none of its processes", async () => {
    const host = watch(machineWith(madeUpGpu(0, { compute: jobs(1, 7), utilization: 0, loads: [] })));
    await host.when((view) => loadsIn(view) === "0", 9);
    host.driver.changeGpu(0, { utilization: 90, ...sampling(90) });
    await host.when((view) => loadsIn(view) === "null", 9);
  });

  test("is not asked of a GPU without processes", async () => {
    const host = watch({ ...running(), logsCalls: true });
    await host.sampled();
    await host.when(({ gpu }) => gpu.metrics, 9);
    expect(host.driver.calls().join()).not.toContain("ProcessUtilization");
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

  test("a user whom only a directory server knows has a name", async () => {
    const module = join(scratchFolder(), "libnss_directory.so.2");
    const source = join(repositoryRoot, "tests/stand-in/directory.cc");
    execFileSync("c++", ["-shared", "-fPIC", "-Wl,-soname,libnss_directory.so.2", source, "-o", module]);
    const tree = processTree(7, ["python"], { uid: 70_001 });
    const host = watch(running({ pid: 7 }), { tree, env: { LD_PRELOAD: module } });
    expect((await host.when(({ gpu }) => gpu?.processes?.[0]?.user)).gpu.processes?.[0].user).toBe("from-ldap");
  });

  test("only allowed variables are kept, wherever they stand in a long environment, and without secrets", async () => {
    const variables = [
      `MODULES=${"x".repeat(100_000)}`,
      "AWS_SECRET_ACCESS_KEY=hunter2",
      "CUDA_VISIBLE_DEVICES=",
      "CUDA_VISIBLE_DEVICES=second",
      "CUDA_VISIBLE_DEVICES_NOT=1",
      "CUDA_CACHE_TOKEN=hunter2",
      "CUDA_CACHE_PATH=s3://user:hunter2@bucket",
      "CUDA_CACHE_\x1b[2J=1",
      `OPENCV_OPENCL_DEVICE=${"y".repeat(2000)}`,
    ];
    const tree = { ...processTree(7, ["python"]), "proc/7/environ": `${variables.join("\0")}\0` };
    const { gpu } = await watch(running({ pid: 7 }), { tree }).when(({ gpu }) => gpu?.processes?.[0]?.command);
    expect(gpu.processes?.[0].environment).toEqual({
      CUDA_VISIBLE_DEVICES: "",
      CUDA_CACHE_TOKEN: "[redacted]",
      CUDA_CACHE_PATH: "s3://[redacted]@bucket",
      OPENCV_OPENCL_DEVICE: `${"y".repeat(1023)}…`,
    });
  });

  test("container, pod and job come from control groups, and else from the environment", async () => {
    const [id, uid] = ["ab".repeat(32), "0f1e2d3c-1111-2222-3333-444455556666"];
    const placed = (pid: number, cgroup: string, ...variables: string[]): Tree => ({
      ...processTree(pid, ["python"]),
      [`proc/${pid}/cgroup`]: `0::${cgroup}\n`,
      [`proc/${pid}/environ`]: variables.map((variable) => `${variable}\0`).join(""),
    });
    const tree = {
      [`var/log/pods/research_trainer-0_${uid}/main/0.log`]: "",
      ...placed(1, `/kubepods/pod${uid}/crio-${id}`, "POD_NAME=claimed"),
      ...placed(2, `/kubepods/pod${"1".repeat(32)}/${id}`, "POD_NAME=static"),
      ...placed(3, "/system.slice/slurmstepd.scope/job_42/step_0", "SLURM_JOB_ID=1", "ENROOT_PID=77"),
      ...placed(4, "/system.slice/slurmstepd.scope/s8FXM671P7DM00", "SLURM_JOB_ID=43", "APPTAINER_CONTAINER=/x/a.sif"),
      ...placed(5, "/user.slice", "SLURM_JOB_ID=none", "POD_NAME=claimed"),
    };
    const { gpu } = await watch(running(...jobs(5)), { tree }).when(({ gpu }) => gpu?.processes?.[4]?.command);
    expect(gpu.processes).toMatchObject([
      { container: { id, runtime: "cri-o" }, pod: { uid, name: "trainer-0", namespace: "research" } },
      { container: { id, runtime: null }, pod: { name: "static", namespace: null } },
      { container: { id: "77", runtime: "enroot" }, slurmJobId: "42" },
      { container: { id: "a.sif", runtime: "apptainer" }, slurmJobId: "43" },
      { container: null, pod: null, slurmJobId: null, hidden: null },
    ]);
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
      { pid: 7, user: null, command: null, memoryBytes: 2 ** 33, hidden: expect.stringContaining("--pid=host") },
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
