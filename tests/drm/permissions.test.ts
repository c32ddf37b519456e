// Against the real /proc, as an ordinary user, with a made-up card and real processes on the stand-in driver.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { showsHostPids } from "../../agent/src/collectors/processes/namespace";
import { plant } from "../driver/tree";
import { samplerScript, stepsOf } from "../driver/watch";
import { machineWith, madeUpGpu, standIn } from "../stand-in";
import { cleanUp, scratchFolder, startProcess } from "../support/processes";
import { i915Card } from "./cards";

afterAll(cleanUp);

const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const CAPABILITIES = "+sys_ptrace,+dac_read_search";
const GRANTED = [...NOBODY, `--inh-caps=${CAPABILITIES}`, `--ambient-caps=${CAPABILITIES}`];
/** A /proc of its own, which only this command sees. */
const withHidepid = (level: number) => [
  "unshare",
  "--mount",
  "sh",
  "-c",
  `mount -t proc -o hidepid=${level} proc /proc && exec "$@"`,
  "sh",
];

const works = ([command, ...words]: string[]) => spawnSync(command, [...words, "true"]).status === 0;
const isPossible = showsHostPids("/") && works([...withHidepid(2), ...GRANTED]);
if (!isPossible)
  process.stderr.write("Skipping tests: changing user and mounting /proc need root, outside a container.\n");

describe.skipIf(!isPossible).concurrent("as an ordinary user", () => {
  let prepared: ReturnType<typeof prepare> | undefined;

  /** All in a folder that the user can read, wherever the checkout is. */
  function prepare() {
    const folder = plant(scratchFolder(), { ...i915Card(), proc: "-> /proc" });
    const job = startProcess("sh", ["-c", "read line"], { CUDA_VISIBLE_DEVICES: "3" });
    const { env } = standIn(machineWith(madeUpGpu(0, { compute: [{ pid: job.child.pid ?? 0 }] })));
    cpSync(env.NVML_STAND_IN, join(folder, "machine"));
    cpSync(env.LD_LIBRARY_PATH, folder, { recursive: true });
    const script = samplerScript();
    for (const file of [script, realpathSync(join(dirname(script), "warpwatch.node"))])
      cpSync(file, join(folder, basename(file)));
    execFileSync("chmod", ["-R", "a+rX", folder]);
    return folder;
  }

  /** The job's row and the Intel card, once the agent has something to say of both. */
  async function seenBy([command, ...words]: string[]) {
    prepared ??= prepare();
    const settings = JSON.stringify({ root: prepared, machineKey: "a" });
    const env = { LD_LIBRARY_PATH: prepared, NVML_STAND_IN: join(prepared, "machine") };
    const running = startProcess(command, [...words, process.execPath, join(prepared, "sampler.cjs"), settings], env);
    const { gpus } = await stepsOf(running).when(({ gpus: [nvidia, intel] }) => {
      const [job] = nvidia?.processes ?? [];
      return (job?.command || job?.hidden) && intel?.metrics && intel.processCount !== null;
    });
    await running.stop();
    return { job: gpus[0].processes?.[0], intel: gpus[1] };
  }

  test("another user's environment and descriptors are said to be hidden, with the cure", async () => {
    const { job, intel } = await seenBy(NOBODY);
    expect(job).toMatchObject({ command: "sh -c read line", environment: null });
    expect(job?.hidden).toMatch(/environment.*CAP_SYS_PTRACE/);
    expect(intel.processesHidden).toMatch(/files.*CAP_SYS_PTRACE/);
    expect(intel.metrics?.utilizationPercent).toBeNull();
  });

  test.for([1, 2])("hidepid=%i hides the rest too", async (level) => {
    const { job, intel } = await seenBy([...withHidepid(level), ...NOBODY]);
    expect(job).toMatchObject({ user: null, command: null, hidden: expect.stringMatching(/hidepid.*CAP_SYS_PTRACE/) });
    expect(intel.processesHidden).toMatch(/CAP_SYS_PTRACE/);
  });

  test("the capabilities that are named do reveal it", async () => {
    const { job } = await seenBy([...withHidepid(2), ...GRANTED]);
    expect(job).toMatchObject({ command: "sh -c read line", environment: { CUDA_VISIBLE_DEVICES: "3" }, hidden: null });
  });
});
