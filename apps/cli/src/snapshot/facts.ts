import {
  describeCores,
  describePcie,
  type Gpu,
  type HostFacts,
  type InstalledKernel,
  type InstalledTool,
} from "@warpwatch/model";
import { type Row, shown, UNKNOWN, yesOrNo } from "./layout";

const withUnit = (value: number | null, scale: number, unit: string): string | null =>
  value === null ? null : `${(value / scale).toFixed(1)} ${unit}`;

/** Several figures on one line. It is unknown as a whole only when all of them are. */
function together(...parts: [value: string | number | null, words: string][]): string | null {
  return (
    parts.flatMap(([value, words]) => (value === null ? [] : words.replace("#", () => String(value)))).join(", ") ||
    null
  );
}

const size = (bytes: number | null): string | null => (bytes === null ? null : shown(bytes, "bytes"));

function nvidiaRows(gpu: Gpu): Row[] {
  return [
    ["Compute capability", gpu.computeCapability],
    [
      "Threads",
      together([gpu.warpSize, "# a warp"], [gpu.maxThreadsPerBlock, "# a block"], [gpu.maxThreadsPerSm, "# an SM"]),
    ],
    [
      "Shared memory",
      together([size(gpu.sharedMemoryPerBlockBytes), "# a block"], [size(gpu.sharedMemoryPerSmBytes), "# an SM"]),
    ],
    ["MIG", yesOrNo(gpu.migEnabled, "on", "off")],
    ["NVLink", together([gpu.nvlinkCount, "# links"], [gpu.nvlinkActiveCount, "# active"])],
  ];
}

export function gpuFactRows(gpu: Gpu): Row[] {
  const { pcieLink, pcieCard, pcieSlot } = gpu;
  return [
    ["Id", gpu.id],
    ["PCI address", gpu.pciAddress],
    ["Serial number", gpu.serialNumber],
    ["VBIOS", gpu.vbiosVersion],
    ["Kernel driver", gpu.kernelDriver],
    ["Architecture", together([gpu.architecture, "#"], [gpu.integrated ? "integrated" : null, "#"])],
    ["Cores", describeCores(gpu)],
    ...(gpu.vendor === "nvidia" ? nvidiaRows(gpu) : []),
    ["Memory", shown(gpu.memoryTotalBytes, "bytes") + (gpu.memoryShared ? ", shared with the host" : "")],
    ["ECC", yesOrNo(gpu.eccEnabled, "on", "off")],
    ["Highest clocks", together([gpu.maxSmClockMhz, "core # MHz"], [gpu.maxMemoryClockMhz, "memory # MHz"])],
    ["Theoretical fp32", withUnit(gpu.peakFp32Gflops, 1e3, "TFLOP/s")],
    [
      "Theoretical bandwidth",
      together([withUnit(gpu.peakBandwidthBytesPerSecond, 1e9, "GB/s"), "#"], [gpu.memoryBusBits, "# bits wide"]),
    ],
    ["Video", `decoder: ${yesOrNo(gpu.hasVideoDecoder)}, encoder: ${yesOrNo(gpu.hasVideoEncoder)}`],
    [
      "PCIe",
      together(
        [describePcie(pcieLink), "# now"],
        [describePcie(pcieCard), "card #"],
        [describePcie(pcieSlot), "slot #"],
      ),
    ],
    ["NUMA node", gpu.numaNode],
    ["Power limit", together([gpu.powerLimitWatts, "# W"], [gpu.defaultPowerLimitWatts, "by default # W"])],
  ];
}

/** One item a line, under one label. */
function listRows<Item>(label: string, items: Item[] | null, describe: (item: Item) => string): Row[] {
  if (!items?.length) return [[label, items ? "none" : UNKNOWN]];
  return items.map((item, position) => [position === 0 ? label : "", describe(item)]);
}

function describeKernel({ version, hasNvidiaModule, nvidiaModuleVersion }: InstalledKernel): string {
  return `${version}, NVIDIA module: ${nvidiaModuleVersion ?? yesOrNo(hasNvidiaModule)}`;
}

function describeTool({ name, version, path, isDefault }: InstalledTool): string {
  return `${name} ${version ?? "of unknown version"} at ${path}${isDefault ? " (default)" : ""}`;
}

export function hostFactRows(host: HostFacts): Row[] {
  return [
    ["System", host.os],
    ["Kernel", host.kernel],
    ...listRows("Installed kernels", host.installedKernels, describeKernel),
    ["Processor", host.cpuModel],
    ["CPUs", host.cpuCount],
    [
      "CPU cores",
      together(
        [host.cpuCores, "#"],
        [host.cpuPerformanceCores, "# for performance"],
        [host.cpuEfficiencyCores, "# for efficiency"],
      ),
    ],
    ["Sockets", host.cpuSockets],
    ["NUMA nodes", host.numaNodes],
    ["Memory", shown(host.memoryTotalBytes, "bytes")],
    ["GPU driver", host.driverVersion],
    ["Newest CUDA", host.cudaVersion],
    ...listRows("CUDA toolkits", host.cudaToolkits, describeTool),
    ...listRows("Compilers", host.compilers, describeTool),
  ];
}
