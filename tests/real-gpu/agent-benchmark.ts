// What the bundled agent costs, beside gpustat, on an otherwise idle NVIDIA GPU. Needs PyTorch and gpustat.
// npm run bench:agent -- [--seconds N] [--pairs N] [--processes N]
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { cpuMilliseconds, startSleepers, sum, watchMemory } from "../support/cost";
import { startProcess } from "../support/processes";
import { mean, nvidiaSmi, python, startLoads, startRig, verdict } from "./rig";

const RUN_SECONDS = 5;
const WARM_UP_SECONDS = 5;
const NEW_JOB_SECONDS = 40;
const BUDGET_MIB = 80;

const { values: flags } = parseArgs({
  options: {
    seconds: { type: "string", default: "180" },
    pairs: { type: "string", default: "10" },
    processes: { type: "string", default: "0" },
  },
});
const usedGpuMebibytes = () => sum(nvidiaSmi("--query-gpu=memory.used").map(Number));

type Loads = Awaited<ReturnType<typeof startLoads>>;
type MemoryWatch = ReturnType<typeof watchMemory>;

const rig = await startRig();

/** Short-lived children are outside the steady budget, but not out of sight. */
function reportBurst(when: string, { peak, secondsOver }: ReturnType<MemoryWatch["stop"]>) {
  console.log(`     ${when}: a peak of ${peak.toFixed(1)} MiB, and over ${BUDGET_MIB} for ${secondsOver.toFixed(1)} s`);
}

async function measureGpuMemory() {
  const before = usedGpuMebibytes();
  await rig.install();
  await rig.control("--stop");
  const starting = watchMemory(rig.agentPids, BUDGET_MIB);
  await rig.control("--start");
  await sleep(5000);
  reportBurst("at start, while CUDA and OpenCL are asked", starting.stop());
  const taken = usedGpuMebibytes() - before;
  const listed = nvidiaSmi("--query-compute-apps=pid").length;
  verdict(taken === 0 && listed === 0, `GPU memory: ${taken} MiB taken, ${listed} processes on the GPU`);
}

/** The first job to use some libraries has them read, once, in a child. Gives that job. */
async function measureNewJob(): Promise<Loads> {
  const agent = rig.agentPids();
  const memory = watchMemory(() => agent, BUDGET_MIB);
  const before = cpuMilliseconds(agent);
  const loads = await startLoads();
  const { hostId } = await rig.hub.api.get(`/gpus/${loads.gpuId}`);
  const isRead = async () => (await rig.hub.api.get(`/hosts/${hostId}`)).binaries?.files.length > 0;
  for (let second = 0; second < NEW_JOB_SECONDS && !(await isRead()); second++) await loads.run("matrix", 1);
  verdict(await isRead(), "the job's libraries were inspected");
  reportBurst(`until then, ${(cpuMilliseconds(agent) - before).toFixed(0)} ms of CPU`, memory.stop());
  return loads;
}

async function measureCpuAndMemory(loads: Loads) {
  const gpustat = startProcess(python, ["-m", "gpustat", "--interval", "1", "--no-color"], { TERM: "xterm" });
  const monitors = [rig.agentPids(), [gpustat.child.pid as number]];
  await loads.run("matrix", WARM_UP_SECONDS);
  if (gpustat.child.exitCode !== null) throw new Error(`gpustat is needed in ${python}:\n${gpustat.output()}`);
  const watches = monitors.map((roots) => watchMemory(() => roots, BUDGET_MIB));
  const before = monitors.map(cpuMilliseconds);
  const { started, ended } = await loads.run("matrix", Number(flags.seconds));
  const [ours, theirs] = monitors.map((roots, index) => (cpuMilliseconds(roots) - before[index]) / (ended - started));
  const peaks = watches.map((watch) => watch.stop().peak);
  await gpustat.stop("SIGINT");

  const [from, to] = [Math.ceil(started), Math.floor(ended) - 2].map((second) => new Date(second * 1000));
  const range = `from=${from.toISOString()}&to=${to.toISOString()}&stepSeconds=1`;
  const { points } = await rig.hub.api.get(`/gpus/${loads.gpuId}/series?metric=powerWatts&${range}`);
  verdict(
    points.length === (+to - +from) / 1000,
    `${points.length} of ${(+to - +from) / 1000} seconds reached the hub`,
  );
  verdict(
    ours <= theirs / 5,
    `CPU: ${ours.toFixed(2)} ms a second; gpustat ${theirs.toFixed(2)}; ratio ${(ours / theirs).toFixed(3)}, at most 0.2`,
  );
  verdict(
    peaks[0] <= BUDGET_MIB,
    `peak resident memory: ${peaks[0].toFixed(1)} MiB, at most ${BUDGET_MIB}; gpustat ${peaks[1].toFixed(1)}`,
  );
}

/** Runs in the order on, off, off, on, so that a drift in temperature falls on both alike. */
async function measureSlowdown(loads: Loads) {
  let running = true;
  async function rate(withAgent: boolean) {
    // The load goes on during the switch, so every timed run starts on a hot GPU.
    const switching =
      withAgent === running ? null : withAgent ? rig.control("--start").then(rig.reporting) : rig.control("--stop");
    let switched = false;
    const done = Promise.resolve(switching).finally(() => (switched = true));
    do await loads.run("matrix", 1);
    while (!switched);
    await done;
    running = withAgent;
    const { started, ended, steps } = await loads.run("matrix", RUN_SECONDS);
    return steps / (ended - started);
  }
  const slowdowns: number[] = [];
  for (let pair = 0; pair < Number(flags.pairs); pair++) {
    const agentFirst = pair % 2 === 0;
    const [first, second] = [await rate(agentFirst), await rate(!agentFirst)];
    slowdowns.push(100 * (1 - (agentFirst ? first / second : second / first)));
  }
  const slowdown = mean(slowdowns);
  const error = Math.sqrt(mean(slowdowns.map((value) => (value - slowdown) ** 2)) / (slowdowns.length - 1));
  verdict(
    slowdown < 0.5,
    `matrix products slowed by ${slowdown.toFixed(3)} % (standard error ${error.toFixed(3)}, ${slowdowns.length} pairs), under 0.5`,
  );
}

try {
  console.log(nvidiaSmi("--query-gpu=name,driver_version").join("\n"));
  await measureGpuMemory();
  await startSleepers(Number(flags.processes));
  console.log(`${flags.processes} sleeping processes added`);
  const loads = await measureNewJob();
  await measureCpuAndMemory(loads);
  if (Number(flags.pairs) > 0) await measureSlowdown(loads);
} finally {
  await rig.stop();
}
