import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "../support/processes";
import type { Machine, StandInGpu } from "./machine";

const capture = (file: string) => readFileSync(join(repositoryRoot, "tests/stand-in/captures/h200", file), "utf8");
const calls = JSON.parse(capture("nvml-calls.json"));
const answer = (call: string) => calls[`nvmlDeviceGet${call}`].value;

/** A real H200 under named loads, a record a second. */
export const h200Trace = capture("load-trace.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** One record of the trace, as fields of a GPU. */
export function h200Second(record: (typeof h200Trace)[number]): StandInGpu {
  const { gpm } = record;
  return {
    utilization: record.util_gpu,
    memoryBusy: record.util_memory,
    memoryUsed: record.memory_used,
    powerMilliwatts: record.power_mw,
    temperature: record.temperature,
    smClock: record.sm_mhz,
    memoryClock: record.memory_mhz,
    clockReasons: record.clock_event_reasons,
    compute: record.processes.map(({ pid, used }: { pid: number; used: number }) => ({ pid, bytes: used })),
    gpm: {
      1: gpm.graphics_util,
      2: gpm.sm_util,
      3: gpm.sm_occupancy,
      5: gpm.any_tensor_util,
      10: gpm.dram_bw_util,
      20: gpm.pcie_tx_per_sec,
      21: gpm.pcie_rx_per_sec,
    },
  };
}

/** A real H200, idle, as captured. Add `trace: h200Trace.map(h200Second)` to make it move. */
export function h200(changes: StandInGpu = {}): StandInGpu {
  return {
    ...h200Second(h200Trace[0]),
    uuid: answer("UUID"),
    name: answer("Name"),
    serial: answer("Serial"),
    busId: answer("PciInfo_v3").busId,
    capability: answer("CudaComputeCapability"),
    minorNumber: answer("MinorNumber"),
    cores: answer("NumGpuCores"),
    powerLimitMilliwatts: answer("EnforcedPowerLimit"),
    defaultPowerLimitMilliwatts: answer("PowerManagementDefaultLimit"),
    vbios: answer("VbiosVersion"),
    memoryBusBits: answer("MemoryBusWidth"),
    // Seen on an H200, though it has no encoder.
    encoderCapacity: 100,
    eccMode: answer("EccMode")[0],
    defaultEccMode: answer("DefaultEccMode")[0],
    persistence: answer("PersistenceMode"),
    computeMode: answer("ComputeMode"),
    thresholds: { 1: answer("TemperatureThreshold(1)") },
    correctedErrors: [answer("TotalEccErrors(0, 0)"), 0],
    uncorrectedErrors: [0, answer("TotalEccErrors(1, 1)")],
    remappedRows: answer("RemappedRows"),
    // Both seen on an H200.
    sramThresholdExceeded: 0,
    licences: [],
    pcieReplays: answer("PcieReplayCounter"),
    maxSmClock: answer("MaxClockInfo(1)"),
    maxMemoryClock: answer("MaxClockInfo(2)"),
    cardPcieGeneration: answer("GpuMaxPcieLinkGeneration"),
    pcieGeneration: answer("CurrPcieLinkGeneration"),
    pcieWidth: answer("CurrPcieLinkWidth"),
    memoryTotal: answer("MemoryInfo(33554472)").total,
    memoryReserved: answer("MemoryInfo(33554472)").reserved,
    encoder: answer("EncoderUtilization")[0],
    decoder: answer("DecoderUtilization")[0],
    pcieTxKibibytes: answer("PcieThroughput(0)"),
    graphics: answer("GraphicsRunningProcesses_v2"),
    mps: answer("MPSComputeRunningProcesses_v2"),
    migMode: answer("MigMode")[0],
    ...changes,
  };
}

/** A made-up desktop card without GPM. Each `number` has its own UUID and address. */
export function madeUpGpu(number: number, changes: StandInGpu = {}): StandInGpu {
  return {
    uuid: `GPU-00000000-0000-0000-0000-${String(number).padStart(12, "0")}`,
    name: "Made-up GPU",
    busId: `00000000:${(number + 1).toString(16).padStart(2, "0").toUpperCase()}:00.0`,
    capability: [8, 6],
    cores: 3584,
    powerLimitMilliwatts: 170_000,
    memoryTotal: 12 * 2 ** 30,
    memoryReserved: 256 * 2 ** 20,
    memoryUsed: 2 ** 30,
    utilization: 42,
    memoryBusy: 17,
    powerMilliwatts: 95_500,
    temperature: 61,
    fan: 55,
    smClock: 1800,
    memoryClock: 7500,
    clockReasons: 4,
    encoder: 3,
    decoder: 7,
    pcieRxKibibytes: 2048,
    pcieTxKibibytes: 1024,
    compute: [],
    graphics: [],
    ...changes,
  };
}

/** A machine with these GPUs and the driver of the H200 capture. */
export function machineWith(...gpus: StandInGpu[]): Machine {
  return {
    driverVersion: calls.nvmlSystemGetDriverVersion.value,
    cudaVersion: calls.nvmlSystemGetCudaDriverVersion.value,
    gpus,
  };
}
