import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { endChildren, runChild } from "../../agent/src/children";
import { type DriverFaults, machineWith, madeUpGpu, standInCuda } from "../stand-in";
import { cleanUp, runWarpwatch, scratchFolder } from "../support/processes";
import { until } from "../support/wait";
import { watch } from "./watch";

afterAll(cleanUp);

const patient = { deadlineSeconds: 60 };
const driver = (faults?: DriverFaults) => standInCuda(scratchFolder(), [{ WARP_SIZE: 32 }], faults);

function isRunning(pid: number): boolean {
  try {
    return !/State:\s+Z/.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

test("a child answers whatever its driver prints, and its failures are outcomes", async () => {
  expect(await runChild("cuda", driver(), patient)).toEqual({ state: "ok", output: [{ WARP_SIZE: 32, uuid: null }] });
  expect(await runChild("cuda", driver({ load: "crash" }), patient)).toEqual({
    state: "failed",
    detail: "crashed with SIGSEGV",
  });
  expect(await runChild("cuda", { path: "/nowhere" }, patient)).toMatchObject({
    detail: expect.stringContaining("No such file"),
  });
  expect(await runChild("cuda", driver(), { ...patient, descriptors: [9999] })).toMatchObject({ state: "failed" });
});

test("a child has no privileges in any thread and no secret, and the next waits for it", async () => {
  process.env.WARPWATCH_TOKEN = "a-secret";
  const [hanging, next] = [driver({ load: "hang" }), driver()];
  const stop = new AbortController();
  const outcome = runChild("cuda", hanging, { ...patient, signal: stop.signal, lowPriority: true });
  const nextOutcome = runChild("cuda", next, patient);
  const pid = await until("the child", () => hanging.users()[0]);
  delete process.env.WARPWATCH_TOKEN;
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    const status = readFileSync(`/proc/${pid}/task/${thread}/status`, "utf8");
    expect(status).toMatch(/CapInh:\t0+\nCapPrm:\t0+\nCapEff:\t0+\n.*\nCapAmb:\t0+\nNoNewPrivs:\t1/);
  }
  expect(readFileSync(`/proc/${pid}/environ`, "utf8")).not.toContain("a-secret");
  expect(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[18]).toBe("19");
  expect(next.users()).toEqual([]);
  stop.abort();
  expect([(await outcome).state, (await nextOutcome).state]).toEqual(["failed", "ok"]);
  await until("its end", () => !isRunning(pid));
});

test("a child does not outlive a parent that is killed", async () => {
  const hanging = driver({ load: "hang" });
  const host = watch(machineWith(madeUpGpu(0)), { libraries: join(hanging.path, "..") });
  await host.when(() => hanging.users().length > 0);
  await host.running.stop("SIGKILL");
  await until("its end", () => !hanging.users().some(isRunning));
});

test("the command is not in the help", async () => {
  expect((await runWarpwatch(["--help"])).stdout).toMatch(/^(?!.*child).*snapshot/s);
});

test("ending children kills the one that runs, and starts no other", async () => {
  const [hanging, next] = [driver({ load: "hang" }), driver()];
  const outcomes = Promise.all([runChild("cuda", hanging, patient), runChild("cuda", next, patient)]);
  const pid = await until("the child", () => hanging.users()[0]);
  await endChildren();
  expect(await outcomes).toMatchObject([{ state: "failed" }, { state: "failed" }]);
  expect(next.users()).toEqual([]);
  await until("its end", () => !isRunning(pid));
});
