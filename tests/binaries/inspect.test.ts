import { once } from "node:events";
import { chmodSync, copyFileSync, linkSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { inspectedFileSchema } from "@warpwatch/model";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { plant } from "../driver/tree";
import { h200, machineWith, madeUpGpu, nvmlError, standIn } from "../stand-in";
import { ADMIN_TOKEN } from "../support/api";
import { certificate } from "../support/certificates";
import { startTestHub } from "../support/hub";
import { cleanUp, freePort, repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { until } from "../support/wait";
import { fixture, startJob } from "./files";

afterAll(cleanUp);

/** The bundle's script, with no power to read what its owner may not. */
function startHostCommand(args: string[], env: Record<string, string> = {}) {
  const line = [process.execPath, join(repositoryRoot, "apps/cli/dist/host.cjs"), ...args];
  if (process.getuid() === 0) line.unshift("setpriv", "--bounding-set=-dac_override,-dac_read_search");
  return startProcess(line[0], line.slice(1), env);
}

async function inspect(args: string[], env: Record<string, string> = {}) {
  const running = startHostCommand(["inspect", ...args], env);
  const status = await running.closed;
  const { stdout, stderr } = running;
  return { status, stdout, stderr, report: args.includes("--json") ? JSON.parse(stdout) : null };
}

const outcomesOf = ({ starts }) => starts.map(({ gpu, driver, outcome }) => `${gpu} ${driver} ${outcome}`);
const [native, jit] = [fixture("sm_90.fatbin"), fixture("cuda-13.o")];

describe("for GPUs that are named", () => {
  test("exits 0 for native code and for no GPU code", async () => {
    const { status, report } = await inspect([native, process.execPath, "--gpu", "sm_90", "--json"]);
    expect(report.files.map((file) => inspectedFileSchema.parse(file))).toMatchObject([
      { path: native, cubin: ["sm_90"], ptx: [], starts: [{ gpu: "9.0", outcome: "native", fix: null }] },
      { cubin: [], ptx: [], starts: [{ outcome: "no-gpu-code" }] },
    ]);
    expect(status).toBe(0);
  });

  test("exits 1 for JIT, and prints the flags", async () => {
    const { status, stdout } = await inspect([jit, "--gpu", "86", "--gpu", "9.0", "--driver", "580.65.06"]);
    expect(stdout).toMatch(
      /On 8\.6, driver 580\.65\.06: starts natively\n.*On 9\.0, driver 580\.65\.06: starts by JIT/s,
    );
    expect(stdout).toMatch(/nvcc +-gencode arch=compute_90,code=sm_90\n +CMake +-DCMAKE_CUDA_ARCHITECTURES=90\n/);
    expect(status).toBe(1);
  });

  test("exits 2 for what it cannot read, and still reports the rest", async () => {
    const { status, stderr, report } = await inspect(["/nowhere", fixture("../kernel.cu"), jit, "--gpu=9", "--json"]);
    expect(report.files.map(outcomesOf)).toEqual([[], [], ["9.0 null jit"]]);
    expect(stderr).toMatch(/^warpwatch: \/nowhere: There is no such file.*\n.*kernel\.cu: It is not an ELF.*\n$/);
    expect(status).toBe(2);
  });

  test.for([
    ["--gpu", "H100", /such as 9\.0/],
    ["--driver", "12.4", /not CUDA's/],
  ] as const)("refuses %s %s", async ([flag, value, message]) => {
    expect(await inspect([jit, flag, value])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });

  test("searches a folder, lists each file with GPU code once, and keeps names as text", async () => {
    const env = plant(scratchFolder(), { "a.py": "pass", lib64: "-> lib", "lib/up": "-> ..", "locked/x": "" });
    copyFileSync(jit, join(env, "lib/\x1b[2Jk\n.so"));
    linkSync(join(env, "lib/\x1b[2Jk\n.so"), join(env, "lib/same.so"));
    copyFileSync(native, join(env, "weights.dat"));
    chmodSync(join(env, "locked"), 0);
    const { status, stdout, stderr } = await inspect([env, "--gpu", "9.0"]);
    chmodSync(join(env, "locked"), 0o700);
    expect(stdout.split("\n").filter((line) => line.startsWith("/"))).toEqual([
      `${env}/lib/\ufffd[2Jk .so`,
      `${env}/weights.dat`,
    ]);
    expect(stdout).toContain("Searched 3 files: 2 with GPU code, 1 could not be read.\n  On 9.0: 1 native, 1 by JIT");
    expect([status, stderr]).toEqual([2, `warpwatch: ${env}/locked: Permission to read it is denied.\n`]);
  });
});

describe("for this host", () => {
  test("asks the driver for its GPUs and its version", async () => {
    const { env } = standIn({ ...machineWith(h200(), madeUpGpu(0), madeUpGpu(1)), driverVersion: "570.86.10" });
    const { status, report } = await inspect([fixture("cuda-12.9.o"), "--json"], env);
    expect([status, outcomesOf(report.files[0])]).toEqual([1, ["8.6 570.86.10 native", "9.0 570.86.10 fails"]]);
  });

  test("with no GPU lists the code, and says how to name one", async () => {
    const { env } = standIn({ gpus: [], error: nvmlError.driverNotLoaded });
    const { status, stdout } = await inspect([jit, "--root", scratchFolder()], env);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/sm_80\n.*compute_80\n.*no NVIDIA GPU.*--gpu 9\.0/s)]);
  });
});

describe("with a hub", () => {
  test("an agent reports its jobs' and its watched binaries, and inspect says where one will run", async () => {
    const { hub, url, api, stop } = await startTestHub();
    onTestFinished(stop);
    const job = await startJob("sm_80-compute_80");
    const locked = join(plant(scratchFolder(), { locked: "" }), "locked");
    chmodSync(locked, 0);
    const { env } = standIn(machineWith(h200({ compute: [{ pid: job.child.pid }] }), madeUpGpu(0), madeUpGpu(1)));
    const root = plant(scratchFolder(), {
      "proc/2/comm": "kthreadd\n",
      [`proc/${job.child.pid}`]: `-> /proc/${job.child.pid}`,
    });
    const agent = startHostCommand(
      [
        "agent",
        "--hub",
        url,
        "--token",
        hub.local.token,
        "--state",
        scratchFolder(),
        "--name",
        "node7",
        "--root",
        root,
      ],
      { ...env, WARPWATCH_BINARY: `${native}:${locked}` },
    );
    const binaries = await until("the job's library", async () => {
      const { binaries } = await api.get(`/hosts/${(await api.get("/hosts")).items[0].id}`);
      return binaries.files.length === 3 && binaries;
    });
    expect(binaries).toMatchObject({
      files: [
        { path: native, watched: true, starts: [{ gpu: "8.6", outcome: "fails" }, { outcome: "native" }] },
        { pids: [job.child.pid], watched: false, starts: [{ outcome: "native" }, { outcome: "jit" }] },
        { path: locked, error: "Permission to read it is denied." },
      ],
      detail: expect.stringContaining("CAP_DAC_READ_SEARCH"),
    });

    const { status, stdout } = await inspect([native, "--hub", url, "--token", ADMIN_TOKEN]);
    expect(stdout).toMatch(
      /8\.6.*does not start\n +2 × Made-up GPU, in node7\n.*natively\n +1 × NVIDIA H200, in node7/s,
    );
    expect(status).toBe(1);
    const refused = await inspect([native, "--hub", url, "--token", "a-wrong-secret"]);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/answered 401.*--token/) });
    expect(refused.stderr).not.toContain("a-wrong-secret");
    await agent.stop();
  });

  test("follows pages over TLS with --ca, and says when the hub is untrusted, foreign or down", async () => {
    const { cert, key } = certificate("hub", "-addext", "subjectAltName=IP:127.0.0.1");
    const model = { name: "Made-up GPU", computeCapability: "9.0", driverVersion: "580.1", count: 2 };
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, ({ url }, response) => {
      const isLast = url.includes("cursor=2");
      const items = [{ ...model, hostNames: [isLast ? "b" : "a"] }];
      response.end(url.startsWith("/api") ? JSON.stringify({ items, next: isLast ? null : "2" }) : "<html>");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `https://127.0.0.1:${server.address().port}`;
    const { report } = await inspect([native, "--hub", url, "--ca", cert, "--json"]);
    expect(report.files[0].starts).toMatchObject([{ outcome: "native", gpuCount: 4, hostNames: ["a", "b"] }]);
    for (const [args, message] of [
      [[url], /not trusted.*--ca/],
      [[`${url}/blog`, "--ca", cert], /not a Warpwatch hub/],
      [[`http://127.0.0.1:${await freePort()}`], /connection was refused/],
    ] as const) {
      expect(await inspect([native, "--hub", ...args])).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(message),
      });
    }
  });
});
