/** A stored integer times `base` to the power of `exponent` is the value in the metric's unit. */
export interface Scale {
  readonly base: 2 | 10;
  readonly exponent: number;
}

export type Unit = "percent" | "bytes" | "bytesPerSecond" | "watts" | "celsius" | "megahertz" | "flags" | "count";

export interface Metric<Name extends string = string> {
  /** Permanent: stored blocks refer to it. Never reuse one. */
  readonly number: number;
  readonly name: Name;
  readonly label: string;
  readonly explanation: string;
  /** Flags summarise as AND (minimum) and OR (mean and maximum). */
  readonly unit: Unit;
  readonly scale: Scale;
  /** A reading outside this range is a driver's glitch, and is dropped rather than clamped. */
  readonly range: readonly [number, number];
  readonly prometheusName: string;
}

const whole: Scale = { base: 10, exponent: 0 };
const tenths: Scale = { base: 10, exponent: -1 };
const hundredths: Scale = { base: 10, exponent: -2 };
const mebi: Scale = { base: 2, exponent: 20 };

const percent = { unit: "percent", scale: whole, range: [0, 100] } as const;
const finePercent = { ...percent, scale: tenths } as const;
const bytes = { unit: "bytes", scale: mebi, range: [0, 2 ** 48] } as const;
const traffic = { unit: "bytesPerSecond", scale: mebi, range: [0, 2 ** 41] } as const;
const celsius = { unit: "celsius", scale: whole, range: [-60, 200] } as const;
const clock = { unit: "megahertz", scale: whole, range: [0, 50_000] } as const;

export const gpuMetrics = [
  {
    number: 1,
    name: "utilizationPercent",
    label: "Utilisation",
    explanation: "The share of time in which any work ran on the GPU. One busy thread is enough for 100 %.",
    prometheusName: "warpwatch_gpu_utilization_percent",
    ...percent,
  },
  {
    number: 2,
    name: "smActivePercent",
    label: "SM activity",
    explanation: "How busy the streaming multiprocessors (SMs), the GPU's compute units, were. Hopper and later.",
    prometheusName: "warpwatch_gpu_sm_active_percent",
    ...finePercent,
  },
  {
    number: 3,
    name: "smOccupancyPercent",
    label: "SM occupancy",
    explanation: "The share of the SMs' warp slots that were filled; a warp is 32 threads. Hopper and later.",
    prometheusName: "warpwatch_gpu_sm_occupancy_percent",
    ...finePercent,
  },
  {
    number: 4,
    name: "tensorActivePercent",
    label: "Tensor activity",
    explanation: "How busy the tensor cores, which multiply matrices, were. Hopper and later.",
    prometheusName: "warpwatch_gpu_tensor_active_percent",
    ...finePercent,
  },
  {
    number: 5,
    name: "memoryBandwidthPercent",
    label: "Memory bandwidth",
    explanation: "Traffic to the GPU's memory as a share of its peak bandwidth. Hopper and later.",
    prometheusName: "warpwatch_gpu_memory_bandwidth_percent",
    ...finePercent,
  },
  {
    number: 6,
    name: "memoryUsedBytes",
    label: "Memory used",
    explanation: "GPU memory that programs hold, without what the driver reserves.",
    prometheusName: "warpwatch_gpu_memory_used_bytes",
    ...bytes,
  },
  {
    number: 7,
    name: "powerWatts",
    label: "Power",
    explanation: "What the board draws.",
    prometheusName: "warpwatch_gpu_power_watts",
    unit: "watts",
    scale: tenths,
    range: [0, 10_000],
  },
  {
    number: 8,
    name: "temperatureCelsius",
    label: "Temperature",
    explanation: "The temperature of the GPU's die.",
    prometheusName: "warpwatch_gpu_temperature_celsius",
    ...celsius,
  },
  {
    number: 9,
    name: "memoryTemperatureCelsius",
    label: "Memory temperature",
    explanation: "The temperature of the GPU's memory. Mostly data-centre cards report it.",
    prometheusName: "warpwatch_gpu_memory_temperature_celsius",
    ...celsius,
  },
  {
    number: 10,
    name: "fanPercent",
    label: "Fan",
    explanation: "Fan speed as a share of the card's noise limit, so it can pass 100 %.",
    prometheusName: "warpwatch_gpu_fan_percent",
    ...percent,
    range: [0, 255],
  },
  {
    number: 11,
    name: "smClockMhz",
    label: "Core clock",
    explanation: "The clock of the GPU's compute units, which NVIDIA calls streaming multiprocessors (SMs).",
    prometheusName: "warpwatch_gpu_sm_clock_megahertz",
    ...clock,
  },
  {
    number: 12,
    name: "memoryClockMhz",
    label: "Memory clock",
    explanation: "The clock of the GPU's memory.",
    prometheusName: "warpwatch_gpu_memory_clock_megahertz",
    ...clock,
  },
  {
    number: 13,
    name: "throttleReasons",
    label: "Throttle reasons",
    explanation: "Why the driver holds the clocks below their maximum. The power cap under heavy load is normal.",
    prometheusName: "warpwatch_gpu_throttle_reasons",
    unit: "flags",
    scale: whole,
    range: [0, 2 ** 24 - 1],
  },
  {
    number: 14,
    name: "pcieRxBytesPerSecond",
    label: "PCIe in",
    explanation: "Traffic into the GPU over PCI Express, its link to the host.",
    prometheusName: "warpwatch_gpu_pcie_rx_bytes_per_second",
    ...traffic,
  },
  {
    number: 15,
    name: "pcieTxBytesPerSecond",
    label: "PCIe out",
    explanation: "Traffic out of the GPU over PCI Express, its link to the host.",
    prometheusName: "warpwatch_gpu_pcie_tx_bytes_per_second",
    ...traffic,
  },
  {
    number: 16,
    name: "encoderPercent",
    label: "Video encoder",
    explanation: "How busy the hardware video encoder was.",
    prometheusName: "warpwatch_gpu_encoder_percent",
    ...percent,
  },
  {
    number: 17,
    name: "decoderPercent",
    label: "Video decoder",
    explanation: "How busy the hardware video decoder was.",
    prometheusName: "warpwatch_gpu_decoder_percent",
    ...percent,
  },
  {
    number: 18,
    name: "memoryBusyPercent",
    label: "Memory busy",
    explanation: "The share of time in which the GPU's memory was being read or written.",
    prometheusName: "warpwatch_gpu_memory_busy_percent",
    ...percent,
  },
  {
    number: 19,
    name: "verdictFlags",
    label: "Verdict",
    explanation: "What the GPU was really doing, as the agent judged it, with a bit for each verdict.",
    prometheusName: "warpwatch_gpu_verdict_flags",
    unit: "flags",
    scale: whole,
    range: [0, 2 ** 24 - 1],
  },
  {
    number: 20,
    name: "engineActivePercent",
    label: "Engine activity",
    explanation: "The share of time in which the graphics and compute engine had work, over 15 s. Hopper and later.",
    prometheusName: "warpwatch_gpu_engine_active_percent",
    ...finePercent,
  },
  {
    number: 21,
    name: "nvlinkBytesPerSecond",
    label: "NVLink traffic",
    explanation: "Data sent and received over NVLink, the direct links between GPUs, as a mean over 30 s.",
    prometheusName: "warpwatch_gpu_nvlink_bytes_per_second",
    ...traffic,
    range: [0, 2 ** 44],
  },
] as const satisfies readonly Metric[];

export const hostMetrics = [
  {
    number: 101,
    name: "cpuPercent",
    label: "CPU",
    explanation: "How busy the host's processors were, all cores together.",
    prometheusName: "warpwatch_host_cpu_percent",
    ...finePercent,
  },
  {
    number: 102,
    name: "hostMemoryUsedBytes",
    label: "Host memory",
    explanation: "The host's memory in use, without caches that the kernel can give back.",
    prometheusName: "warpwatch_host_memory_used_bytes",
    ...bytes,
  },
  {
    number: 103,
    name: "loadAverage",
    label: "Load average",
    explanation: "Processes running or waiting for a processor or a disk, averaged over a minute.",
    prometheusName: "warpwatch_host_load_average",
    unit: "count",
    scale: hundredths,
    range: [0, 1_000_000],
  },
] as const satisfies readonly Metric[];

export type GpuMetricName = (typeof gpuMetrics)[number]["name"];
export type HostMetricName = (typeof hostMetrics)[number]["name"];
export type MetricName = GpuMetricName | HostMetricName;
export type GpuMetrics = Record<GpuMetricName, number | null>;
export type HostMetrics = Record<HostMetricName, number | null>;

const allMetrics: readonly Metric<MetricName>[] = [...gpuMetrics, ...hostMetrics];
const byNumber = new Map(allMetrics.map((metric) => [metric.number, metric]));

export const metricByName = Object.fromEntries(allMetrics.map((metric) => [metric.name, metric])) as Readonly<
  Record<MetricName, Metric<MetricName>>
>;

/** Undefined for a metric that only a newer release knows. */
export function metricByNumber(number: number): Metric<MetricName> | undefined {
  return byNumber.get(number);
}
