import {
  type Gpu,
  type GpuState,
  gpuMetrics,
  hostMetrics,
  type Metric,
  type Snapshot,
  throttleReasonsIn,
  type Unit,
} from "@warpwatch/model";

const UNKNOWN = "not reported";

function bytes(count: number): string {
  return count >= 2 ** 30 ? `${(count / 2 ** 30).toFixed(1)} GiB` : `${Math.round(count / 2 ** 20)} MiB`;
}

const formats: Record<Unit, (value: number) => string> = {
  percent: (value) => `${value} %`,
  bytes,
  bytesPerSecond: (value) => `${bytes(value)}/s`,
  watts: (value) => `${value} W`,
  celsius: (value) => `${value} °C`,
  megahertz: (value) => `${value} MHz`,
  flags: (value) =>
    throttleReasonsIn(value)
      .map(({ label }) => label)
      .join(", ") || (value === 0 ? "none" : `0x${value.toString(16)}`),
  count: String,
};

const states: Record<GpuState, string> = {
  ok: "ok",
  lost: "lost: the driver cannot reach it",
  hung: "hung: the driver does not answer for it",
  asleep: "asleep: it was not woken",
};

type Row = (string | number | null)[];

const shown = (value: number | null, unit: Unit): string => (value === null ? UNKNOWN : formats[unit](value));

function table(rows: Row[]): string[] {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? UNKNOWN)));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
}

function metricRows<Name extends string>(metrics: readonly Metric<Name>[], values: Record<Name, number | null>): Row[] {
  return metrics.map(({ label, name, unit }) => [label, shown(values[name], unit)]);
}

function describeProcesses({ processes, processCount }: Gpu): string[] {
  if (processes.length === 0) return [];
  const rows = processes.map(({ pid, user, memoryBytes, command }) => [
    pid,
    user,
    shown(memoryBytes, "bytes"),
    command,
  ]);
  const unlisted = (processCount ?? 0) - processes.length;
  return [
    "",
    ...table([["PID", "User", "Memory", "Command"], ...rows]),
    ...(unlisted ? [`  and ${unlisted} more`] : []),
  ];
}

function describeInstances({ migInstances }: Gpu): string[] {
  const rows = migInstances.map(({ id, name, memoryUsedBytes, memoryTotalBytes }) => [
    id,
    name,
    shown(memoryUsedBytes, "bytes"),
    shown(memoryTotalBytes, "bytes"),
  ]);
  return rows.length === 0 ? [] : ["", ...table([["MIG instance", "Name", "Used", "Memory"], ...rows])];
}

function describeGpu(gpu: Gpu): string[] {
  const identity: Row[] = [
    ["State", states[gpu.state]],
    ["Id", gpu.id],
    ["PCI address", gpu.pciAddress],
    ["Serial number", gpu.serialNumber],
    ["Compute capability", gpu.computeCapability],
    ["Cores", gpu.cores],
    ["Memory", shown(gpu.memoryTotalBytes, "bytes") + (gpu.memoryShared ? ", shared with the host" : "")],
    ["Power limit", shown(gpu.powerLimitWatts, "watts")],
  ];
  const readings = gpu.state === "ok" ? [...metricRows(gpuMetrics, gpu.metrics), ["Processes", gpu.processCount]] : [];
  return [
    `GPU${gpu.index === null ? "" : ` ${gpu.index}`}: ${gpu.name}`,
    ...table([...identity, ...readings]),
    ...describeInstances(gpu),
    ...describeProcesses(gpu),
  ];
}

/** A snapshot for a terminal. Its text is printable already. */
export function describeSnapshot({ host, sources, gpus }: Snapshot): string {
  const hostRows: Row[] = [
    ["System", host.os],
    ["Kernel", host.kernel],
    ["Processor", host.cpuModel],
    ["CPUs", host.cpuCount],
    ["Memory", shown(host.memoryTotalBytes, "bytes")],
    ["GPU driver", host.driverVersion],
    ["Newest CUDA", host.cudaVersion],
    ...metricRows(hostMetrics, host.metrics),
  ];
  const sections = [
    [`Host: ${host.name}`, ...table(hostRows)],
    sources.map(({ name, state, detail }) => `Source ${name}: ${state}${detail ? `. ${detail}` : ""}`),
    ...(gpus.length > 0 ? gpus.map(describeGpu) : [["No GPUs were found."]]),
  ];
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}
