// What a crowd of processes costs the real agent, with a real hub, on made-up GPUs. Needs no GPU.
// npm run bench:processes -- [--seconds N] [--processes N]
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { plant, type Tree } from "../driver/tree";
import { arrival } from "../install/enrolment";
import { machineWith, madeUpGpu, standIn } from "../stand-in";
import { cpuMilliseconds, laneMilliseconds, pids, residentMebibytes, startSleepers } from "../support/cost";
import { startHubProcess } from "../support/hub-process";
import { cleanUp, repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { AMD, ARC, amdCard, deviceFiles, fdinfo, holder, i915Card } from "./cards";

const WARM_UP_SECONDS = 30;
const { values: flags } = parseArgs({
  options: { seconds: { type: "string", default: "120" }, processes: { type: "string", default: "5000" } },
});
const seconds = Number(flags.seconds);

const realProc = { proc: "-> /proc" };
const power = { "power/control": "auto\n", "power/runtime_status": "active\n", "power/runtime_suspended_time": "0\n" };
const cards = { ...amdCard(0, power), ...i915Card(1), ...deviceFiles(1, power) };
const figures = {
  "engine-render": "5 ns",
  "engine-video": "0 ns",
  "resident-local0": "8 MiB",
  "total-local0": "8 MiB",
};
const clients = Array.from({ length: 30 }, (_, id) =>
  holder(100 + id, "app", [fdinfo(id % 2 ? AMD : ARC, id, figures)]),
);
const job = { compute: [{ pid: process.pid, bytes: 2 ** 30 }], loads: [{ pid: process.pid, percent: 50 }] };

const hosts: Record<string, { tree: Tree; env?: Record<string, string> }> = {
  "no GPU": { tree: realProc },
  "NVIDIA stand-in": { tree: realProc, env: standIn(machineWith(madeUpGpu(0, job))).env },
  "AMD and Intel": { tree: { ...cards, ...realProc } },
  // No real process can hold a made-up card. This host's /proc is made up too, so the crowd is not in it.
  "AMD and Intel, 30 idle clients": { tree: Object.assign({}, cards, ...clients) },
};

const hub = await startHubProcess();
const { token } = await hub.api.post("/enrolment-tokens", {});

/** The crowd arrives after the agents, which is the harder case: they catch up with it while they are measured. */
async function measure(crowd: number) {
  const agents = await Promise.all(
    Object.entries(hosts).map(async ([host, { tree, env }]) => {
      const name = `${host} among ${crowd}`;
      const places = ["--root", plant(scratchFolder(), tree), "--state", scratchFolder()];
      const words = [join(repositoryRoot, "apps/cli/dist/host.cjs"), "agent", "--hub", hub.url, "--name", name];
      const running = startProcess(process.execPath, [...words, ...places], { ...env, WARPWATCH_TOKEN: token });
      await arrival(hub, name);
      return { host, running, pid: running.child.pid as number };
    }),
  );
  const sleepers = await startSleepers(crowd);
  await sleep(WARM_UP_SECONDS * 1000);
  const read = () => agents.map(({ pid }) => ({ all: cpuMilliseconds([pid]), lanes: laneMilliseconds(pid) }));
  const before = read();
  await sleep(seconds * 1000);
  const rows = read().map(({ all, lanes }, position) => ({
    host: agents[position].host,
    processes: pids().length,
    "CPU, ms/s": Number(((all - before[position].all) / seconds).toFixed(2)),
    "of it native threads": Number(((lanes - before[position].lanes) / seconds).toFixed(2)),
    "resident, MiB": Number(residentMebibytes([agents[position].pid]).toFixed(1)),
  }));
  await Promise.all([sleepers, ...agents.map(({ running }) => running)].map((running) => running.stop()));
  return rows;
}

try {
  const rows = [...(await measure(0)), ...(await measure(Number(flags.processes)))];
  console.table(rows.sort((a, b) => a.host.localeCompare(b.host)));
} finally {
  await cleanUp();
}
