import type { GpuFacts, HostFacts, Opencl, OpenclDevice, OpenclLoader, OpenclPlatform } from "@warpwatch/model";
import type { HostPlan } from "./fleet";

const KIB = 1024;
const POCL = "Portable Computing Language";

const vendors = {
  nvidia: { platform: "NVIDIA CUDA", vendor: "NVIDIA Corporation", workGroup: 1024, localBytes: 48 * KIB, units: null },
  amd: {
    platform: "AMD Accelerated Parallel Processing",
    vendor: "Advanced Micro Devices, Inc.",
    workGroup: 256,
    localBytes: 64 * KIB,
    units: 48,
  },
  intel: {
    platform: "Intel(R) OpenCL Graphics",
    vendor: "Intel(R) Corporation",
    workGroup: 512,
    localBytes: 64 * KIB,
    units: 32,
  },
};

const common = { available: true, openclVersion: "3.0", openclCVersion: "1.2", imageSupport: true };

const memoryOf = (bytes: number | null): Pick<OpenclDevice, "globalMemoryBytes" | "maxAllocationBytes"> => ({
  globalMemoryBytes: bytes,
  maxAllocationBytes: bytes && Math.floor(bytes / 4),
});

function gpuDevice(gpu: GpuFacts, place: number, host: HostFacts): OpenclDevice {
  const { platform, vendor, workGroup, localBytes, units } = vendors[gpu.vendor];
  const doubleSupport = gpu.vendor !== "intel";
  return {
    ...common,
    ...memoryOf(gpu.memoryTotalBytes),
    name: gpu.name,
    type: "gpu",
    vendor,
    driverVersion: gpu.vendor === "nvidia" ? host.driverVersion : null,
    doubleSupport,
    computeUnits: gpu.smCount ?? units,
    maxWorkGroupSize: workGroup,
    localMemoryBytes: localBytes,
    unifiedMemory: gpu.memoryShared,
    vectorWidths: { char: 1, short: 1, int: 1, long: 1, half: 0, float: 1, double: Number(doubleSupport) },
    gpuId: gpu.id,
    opencvDevice: `${platform}:GPU:${place}`,
  };
}

function cpuDevice(host: HostFacts): OpenclDevice {
  return {
    ...common,
    ...memoryOf(host.memoryTotalBytes),
    name: `cpu-${host.cpuModel}`,
    type: "cpu",
    vendor: null,
    driverVersion: "5.0",
    doubleSupport: true,
    computeUnits: host.cpuCount,
    maxWorkGroupSize: 4096,
    localMemoryBytes: 2048 * KIB,
    unifiedMemory: true,
    vectorWidths: { char: 16, short: 16, int: 8, long: 4, half: 0, float: 8, double: 4 },
    gpuId: null,
    opencvDevice: `${POCL}:CPU:0`,
  };
}

const platformOf = (name: string, vendor: string, devices: OpenclDevice[]): OpenclPlatform => ({
  name,
  vendor,
  version: "OpenCL 3.0",
  state: "ok",
  detail: null,
  devices,
});

function loaderOf(path: string, names: string[], platforms: number[], hasGpu: boolean): OpenclLoader {
  const defaultDevice = { platform: platforms[0] ?? 0, device: 0 };
  return {
    path,
    names,
    state: "ok",
    detail: null,
    platforms,
    defaultDevice,
    opencvDefaultDevice: hasGpu ? defaultDevice : null,
  };
}

/** A platform for each vendor, and PoCL last. */
export function openclOf(plan: HostPlan, host: HostFacts, gpus: GpuFacts[]): Opencl {
  const platforms = [...new Set(gpus.map(({ vendor }) => vendor))].map((vendor) => {
    const devices = gpus.filter((gpu) => gpu.vendor === vendor).map((gpu, place) => gpuDevice(gpu, place, host));
    return platformOf(vendors[vendor].platform, vendors[vendor].vendor, devices);
  });
  platforms.push(platformOf(POCL, "The pocl project", [cpuDevice(host)]));
  const all = platforms.map((_, index) => index);
  const system = `/usr/lib/${host.architecture}-linux-gnu/libOpenCL.so.1.0.0`;
  const loaders = plan.twoOpenclLoaders
    ? [
        loaderOf("/usr/local/cuda-13.0/lib64/libOpenCL.so.1.0.0", ["libOpenCL.so.1"], all, true),
        loaderOf(system, ["libOpenCL.so"], all.slice(-1), false),
      ]
    : [loaderOf(system, ["libOpenCL.so.1", "libOpenCL.so"], all, true)];
  return { platforms, loaders };
}
