import type { Facts, HostFacts, InstalledTool } from "../schemas/facts";
import type { OpenclDevice } from "../schemas/opencl";
import type { InventoryColumn, InventoryValue } from "./column";

type Shape = Pick<InventoryColumn, "kind" | "isList" | "unit">;
type PlainFact = { [Key in keyof HostFacts]: HostFacts[Key] extends InventoryValue ? Key : never }[keyof HostFacts];

const text: Shape = { kind: "text" };
const texts: Shape = { kind: "text", isList: true };
const version: Shape = { kind: "version" };
const versions: Shape = { kind: "version", isList: true };
const count: Shape = { kind: "number" };

function fact(group: InventoryColumn["group"], key: PlainFact, label: string, shape: Shape): InventoryColumn {
  return { key, label, group, ...shape, read: ({ facts }) => facts?.host[key] };
}

function derived(
  group: InventoryColumn["group"],
  key: string,
  label: string,
  shape: Shape,
  read: (facts: Facts) => InventoryValue | undefined,
): InventoryColumn {
  return { key, label, group, ...shape, read: ({ facts }) => facts && read(facts) };
}

const distinct = (items: string[] | undefined): string[] | undefined => items && [...new Set(items)];
const defaultOf = (tools: InstalledTool[] | null, name?: string): string | null | undefined =>
  tools?.find((tool) => tool.isDefault && (name === undefined || tool.name === name))?.version;

function defaultOpenclDevice({ opencl }: Facts, of: "defaultDevice" | "opencvDefaultDevice"): OpenclDevice | undefined {
  const place = opencl?.loaders.map((loader) => loader[of]).find(Boolean);
  return place ? opencl?.platforms[place.platform]?.devices[place.device] : undefined;
}

export const hostColumns: InventoryColumn[] = [
  { key: "hostName", label: "Host", group: "Host", ...text, read: ({ record }) => record?.name },
  { key: "hostState", label: "Host state", group: "Host", ...text, read: ({ record }) => record?.state },
  { key: "simulated", label: "Simulated", group: "Host", kind: "boolean", read: ({ record }) => record?.simulated },
  fact("Host", "hostname", "System host name", text),
  derived("Host", "hostArchitecture", "CPU architecture", text, ({ host }) => host.architecture),
  fact("Host", "cpuModel", "CPU", text),
  fact("Host", "cpuSockets", "CPU sockets", count),
  fact("Host", "cpuCores", "CPU cores", count),
  fact("Host", "cpuCount", "CPU threads", count),
  fact("Host", "cpuPerformanceCores", "Performance cores", count),
  fact("Host", "cpuEfficiencyCores", "Efficiency cores", count),
  fact("Host", "numaNodes", "NUMA nodes", count),
  derived("Host", "hostMemoryBytes", "Host memory", { ...count, unit: "bytes" }, ({ host }) => host.memoryTotalBytes),

  fact("Software", "os", "Operating system", text),
  fact("Software", "kernel", "Kernel", version),
  fact("Software", "driverVersion", "NVIDIA driver", version),
  fact("Software", "cudaVersion", "CUDA of the driver", version),
  derived("Software", "installedKernels", "Installed kernels", versions, ({ host }) =>
    host.installedKernels?.map((kernel) => kernel.version),
  ),
  derived("Software", "kernelsWithNvidiaModule", "Kernels with an NVIDIA module", versions, ({ host }) =>
    host.installedKernels?.some((kernel) => kernel.hasNvidiaModule === null)
      ? null
      : host.installedKernels?.filter((kernel) => kernel.hasNvidiaModule).map((kernel) => kernel.version),
  ),
  derived("Software", "cudaToolkits", "CUDA toolkits", versions, ({ host }) =>
    distinct(host.cudaToolkits?.map((toolkit) => toolkit.version ?? toolkit.path)),
  ),
  derived("Software", "defaultCudaToolkit", "Default CUDA toolkit", version, ({ host }) =>
    defaultOf(host.cudaToolkits),
  ),
  derived("Software", "compilers", "Compilers", texts, ({ host }) =>
    distinct(host.compilers?.map((compiler) => `${compiler.name} ${compiler.version ?? compiler.path}`)),
  ),
  derived("Software", "defaultGcc", "Default gcc", version, ({ host }) => defaultOf(host.compilers, "gcc")),
  { key: "agentVersion", label: "Agent", group: "Software", ...version, read: ({ record }) => record?.agentVersion },

  derived("OpenCL", "openclPlatforms", "OpenCL platforms", texts, ({ opencl }) =>
    opencl?.platforms.map(({ name }) => name),
  ),
  derived("OpenCL", "openclDevices", "OpenCL devices", texts, ({ opencl }) =>
    opencl?.platforms.flatMap(({ devices }) => devices.map(({ name }) => name)),
  ),
  derived("OpenCL", "openclDefaultDevice", "Default OpenCL device", text, (facts) => {
    return defaultOpenclDevice(facts, "defaultDevice")?.name;
  }),
  derived("OpenCL", "opencvDefaultDevice", "OpenCV's default device", text, (facts) => {
    return defaultOpenclDevice(facts, "opencvDefaultDevice")?.name;
  }),
];
