// Holds what the API returns against nvidia-smi, on an otherwise idle NVIDIA GPU. Needs PyTorch.
// npm run test:gpu -- [--seconds N] [--data DIR]; then `warpwatch serve --data DIR` shows the recorded history.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startHubProcess } from "../support/hub-process";
import { startProcess } from "../support/processes";
import { mean, nvidiaSmi, startLoads, startRig, verdict } from "./rig";

const MIB = 2 ** 20;
/** Power and temperature take a few seconds to follow a change of load. */
const SETTLING_SECONDS = 4;
/** At the power limit the clock jumps from one reading to the next, so the means of a few samples differ by chance. */
const LEAST_SECONDS = 30;

/** The two tools sample at different moments, so means may differ by the larger of `within` and 3 %. */
const compared = [
  { metric: "utilizationPercent", field: "utilization.gpu", within: 2 },
  { metric: "memoryBusyPercent", field: "utilization.memory", within: 2 },
  { metric: "memoryUsedBytes", field: "memory.used", within: 2, unit: MIB },
  { metric: "powerWatts", field: "power.draw", within: 3 },
  { metric: "temperatureCelsius", field: "temperature.gpu", within: 1 },
  { metric: "memoryTemperatureCelsius", field: "temperature.memory", within: 1 },
  { metric: "fanPercent", field: "fan.speed", within: 2 },
  { metric: "smClockMhz", field: "clocks.sm", within: 30 },
  { metric: "memoryClockMhz", field: "clocks.mem", within: 30 },
  { metric: "encoderPercent", field: "utilization.encoder", within: 2 },
  { metric: "decoderPercent", field: "utilization.decoder", within: 2 },
];

/** nvidia-smi's queries have no activity counters, so these are held against what each load must do. */
const expected = {
  idle: { smActivePercent: [0, 1], tensorActivePercent: [0, 1], memoryBandwidthPercent: [0, 1] },
  matrix: { smActivePercent: [80, 100], smOccupancyPercent: [5, 100], tensorActivePercent: [50, 100] },
  copy: { tensorActivePercent: [0, 1], memoryBandwidthPercent: [60, 100] },
  upload: { smActivePercent: [0, 5], pcieRxBytesPerSecond: [1e9, 200e9] },
};

const { values: flags } = parseArgs({
  options: { seconds: { type: "string", default: String(LEAST_SECONDS) }, data: { type: "string" } },
});
const seconds = Number(flags.seconds);
if (!(seconds >= LEAST_SECONDS)) throw new Error(`--seconds must be at least ${LEAST_SECONDS}.`);
const iso = (second: number) => new Date(second * 1000).toISOString();
const rig = await startRig(flags.data);

async function checkIdentity(gpuId: string) {
  const gpu = await rig.hub.api.get(`/gpus/${gpuId}`);
  const { facts } = await rig.hub.api.get(`/hosts/${gpu.hostId}`);
  const [theirs] = nvidiaSmi("-i", gpuId, "--query-gpu=name,serial,pci.bus_id,compute_cap,memory.total,driver_version");
  theirs[2] = theirs[2].slice(-12).toLowerCase();
  const total = Math.round(gpu.memoryTotalBytes / MIB);
  const ours = [
    gpu.name,
    gpu.serialNumber ?? "[N/A]",
    gpu.pciAddress,
    gpu.computeCapability,
    total,
    facts.driverVersion,
  ];
  verdict(ours.join() === theirs.join(), `identity: ${ours.join(", ")}; nvidia-smi: ${theirs.join(", ")}`);
}

async function checkProcess(gpuId: string, pid: number | undefined) {
  const [ours] = (await rig.hub.api.get(`/gpus/${gpuId}`)).processes;
  const [[theirPid, mebibytes]] = nvidiaSmi("-i", gpuId, "--query-compute-apps=pid,used_memory");
  const agrees = ours?.pid === Number(theirPid) && Math.abs(ours.memoryBytes / MIB - Number(mebibytes)) <= 2;
  verdict(
    agrees,
    `process: ${ours?.pid} with ${ours?.memoryBytes / MIB} MiB; nvidia-smi: ${theirPid} with ${mebibytes} MiB`,
  );
  // In a container the driver's pid is not ours, and the process must stay unnamed.
  const named = ours?.user && /loads\.py/.test(ours.command) && !ours.command.includes("not-for-the-hub");
  verdict(ours?.pid === pid ? named : ours?.command === null, `its user and command: ${ours?.user}, ${ours?.command}`);
}

async function record() {
  await rig.install();
  const fields = ["timestamp", "uuid", ...compared.map(({ field }) => field)];
  const query = [`--query-gpu=${fields.join()}`, "--format=csv,noheader,nounits", "-lms", "250"];
  const alongside = startProcess("nvidia-smi", query, { TZ: "UTC" });
  const started = Date.now() / 1000;
  await sleep(seconds * 1000);
  const phases = [{ load: "idle", started, ended: Date.now() / 1000 }];
  const loads = await startLoads();
  await checkIdentity(loads.gpuId);
  for (const load of ["matrix", "copy", "upload"] as const) {
    const midway = load === "matrix" && sleep(seconds * 800).then(() => checkProcess(loads.gpuId, loads.pid));
    phases.push({ load, ...(await loads.run(load, seconds)) });
    await midway;
    await sleep(3000);
  }
  await loads.stop();
  await sleep(5000);
  await alongside.stop("SIGINT");
  const rows = alongside.stdout.split("\n").map((line) => line.split(", "));
  const readings = rows
    .filter((row) => row[1] === loads.gpuId)
    .map(([time, , ...values]) => ({ second: Date.parse(`${time} UTC`) / 1000, values: values.map(Number) }));
  return { gpuId: loads.gpuId, phases, readings };
}

try {
  const { gpuId, phases, readings } = await record();
  // A new hub has no live window, so every value below has been through the database.
  await rig.control("--stop");
  await rig.hub.running.stop();
  const { api } = await startHubProcess({ data: rig.hub.data });
  const series = async (metric: string, from: number, to: number): Promise<number[]> => {
    const { points } = await api.get(
      `/gpus/${gpuId}/series?metric=${metric}&from=${iso(from)}&to=${iso(to)}&stepSeconds=1`,
    );
    return points.map((point) => point.mean);
  };
  const hasCounters = Number.parseFloat((await api.get(`/gpus/${gpuId}`)).computeCapability) >= 9;

  for (const { load, started, ended } of phases) {
    const [from, to] = [Math.ceil(started) + SETTLING_SECONDS, Math.floor(ended) - 1];
    const during = readings.filter(({ second }) => second >= from && second < to);
    for (const [column, { metric, within, unit = 1 }] of compared.entries()) {
      const ours = mean(await series(metric, from, to)) / unit;
      const theirs = mean(during.map(({ values }) => values[column]));
      const bothUnknown = during.length > 0 && Number.isNaN(ours) && Number.isNaN(theirs);
      const shown = [ours, theirs].map((value) => (Number.isNaN(value) ? "not reported" : value.toFixed(1)));
      verdict(
        bothUnknown || Math.abs(ours - theirs) <= Math.max(within, 0.03 * theirs),
        `${load} ${metric}: ${shown.join("; nvidia-smi: ")}`,
      );
    }
    for (const [metric, [low, high]] of Object.entries<number[]>(expected[load])) {
      const values = await series(metric, from, to);
      if (values.length === 0 && !hasCounters) console.log(`     ${load} ${metric}: not reported by this GPU`);
      else
        verdict(
          mean(values) >= low && mean(values) <= high,
          `${load} ${metric}: ${mean(values).toFixed(1)}, within ${low} to ${high}`,
        );
    }
  }
  const [from, to] = [Math.ceil(phases[0].started), Math.floor(phases[phases.length - 1].ended)];
  const stored = (await series("powerWatts", from, to)).length;
  verdict(stored === to - from, `${stored} of ${to - from} seconds are stored`);
  console.log(`The recording is at /gpus/${gpuId}?from=${iso(from)}&to=${iso(to + 8)}`);
} finally {
  await rig.stop();
}
