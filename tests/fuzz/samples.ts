// Valid messages, for the fuzzers to damage.
import { unmeasured } from "@warpwatch/agent/probes";
import { recordOf } from "@warpwatch/agent/runs";
import { emptyBlock, encodeBlock, gpuMetrics, hostMetrics, layoutOf, minuteOf, setRow, toRow } from "@warpwatch/model";
import { fullLoad, gpuId, gpuProcess, healthyHost } from "../support/hosts";

export const { facts, status } = healthyHost({ gpus: [{ status: { processes: [gpuProcess()], processCount: 1 } }] });
const gpuRow = toRow(gpuMetrics, fullLoad);

export const frameAt = (second: number) => [second, 1, toRow(hostMetrics, { cpuPercent: 12 }), [gpuRow]];

export function uploadAt(second: number, sequence: number) {
  const block = emptyBlock(minuteOf(second), layoutOf(gpuMetrics));
  setRow(block, second, gpuRow);
  const usage = {
    ...{ version: 1, model: "NVIDIA H200", holder: `job-${sequence}`, endedSecondsAgo: 0, lengthSeconds: 60 },
    ...{ gpuSeconds: 60, meteredSeconds: 60, joules: 9000, verdictSeconds: "60,0", waitingSeconds: 0, ageSeconds: 60 },
    ...{ pid: 4242, user: "ada", command: "python", slurmJobId: "7", peakMemoryBytes: 1024, hasEnded: false },
  };
  const events = Object.entries({
    xid: { xid: 79, pciAddress: "0000:01:00.0", pid: 4242, message: "fallen off", uptimeSeconds: 9 },
    "gpu-seen": { name: "NVIDIA H200" },
    "fact-changed": { fact: "powerLimitWatts", label: "Power limit", before: 700, after: 500 },
    usage,
  }).map(([kind, data], index) => ({ sequence: 4 * sequence + index, second, kind, gpuId: gpuId(), data }));
  const blocks = [{ gpuId: gpuId(), data: Buffer.from(encodeBlock(block)).toString("base64") }];
  return { blocks, events, through: sequence };
}

export const work = { suite: "quick", probes: ["bandwidth"], backend: null, durationSeconds: null, share: true };
export const progress = {
  ...{ stepsDone: 0, stepCount: 1, yieldCount: 0 },
  current: { probe: "bandwidth", gpuIds: [gpuId()], percent: 50 },
};

export function reportOn(id: string, firstResult: number) {
  const job = { ...work, probe: "bandwidth", backend: "cuda", gpus: facts.gpus, memoryCapBytes: null };
  const measurements = [{ name: "copy", value: 4000, unit: "GB/s", spreadPercent: 1, limit: 4800, better: "higher" }];
  const results = unmeasured(job, "skipped", null).map((result) => ({
    ...{ ...result, state: "passed", verified: true, workload: "1 GiB", measurements },
    conditions: { driverVersion: "580.1", smClockMhz: 1980, powerLimitWatts: 700, throttleReasons: 0 },
  }));
  const record = recordOf(facts, { facts, status }, "boot");
  return { tasks: [{ id, state: "waiting", reason: null, progress, firstResult, results, before: record }] };
}
