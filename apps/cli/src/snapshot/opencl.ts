import {
  deviceAt,
  OPENCV_LOADER_NAME,
  type Opencl,
  type OpenclDevice,
  type OpenclLoader,
  type OpenclPlatform,
  openclTypeWords,
  opencvSettings,
} from "@warpwatch/model";
import { type Row, shown, table, UNKNOWN, yesOrNo } from "./layout";

function describeDevice(device: OpenclDevice, forOpencv: string | null): string[] {
  const widths = Object.entries(device.vectorWidths).map(([type, width]) => `${type} ${width ?? UNKNOWN}`);
  const rows: Row[] = [
    ...(device.type === "gpu" ? [["GPU", device.gpuId]] : []),
    ["Available", yesOrNo(device.available)],
    ["OpenCL", device.openclVersion],
    ["OpenCL C", device.openclCVersion],
    ["Driver", device.driverVersion],
    ["Images", yesOrNo(device.imageSupport)],
    ["Doubles", yesOrNo(device.doubleSupport)],
    ["Compute units", device.computeUnits],
    ["Work-group size", device.maxWorkGroupSize],
    ["Local memory", shown(device.localMemoryBytes, "bytes")],
    ["Global memory", shown(device.globalMemoryBytes, "bytes")],
    ["Largest allocation", shown(device.maxAllocationBytes, "bytes")],
    ["Unified memory", yesOrNo(device.unifiedMemory)],
    ["Vector widths", widths.join(", ")],
    ["For OpenCV", forOpencv ?? "no value selects it"],
  ];
  return [`${openclTypeWords[device.type]}: ${device.name}`, ...table(rows)].map((line) => `  ${line}`);
}

function describePlatform(
  { name, version, state, detail, devices }: OpenclPlatform,
  index: number,
  loaders: OpenclLoader[],
): string[] {
  return [
    `OpenCL platform: ${name}${version ? ` (${version})` : ""}`,
    ...(detail ? [`  ${state}. ${detail}`] : []),
    ...(state === "ok" && devices.length === 0
      ? ["  It has no devices."]
      : devices.flatMap((device) => describeDevice(device, opencvSettings(device, index, loaders)))),
  ];
}

function describeLoader(loader: OpenclLoader, platforms: OpenclPlatform[]): string[] {
  const heading = `OpenCL loader: ${loader.path}`;
  if (loader.state !== "ok") return [heading, `  ${loader.state}. ${loader.detail}`];
  const nameAt = (place: OpenclLoader["defaultDevice"]): string | undefined => deviceAt({ platforms }, place)?.name;
  const rows: Row[] = [
    [
      "Opened as",
      loader.names.map((name) => (name === OPENCV_LOADER_NAME ? `${name} (by OpenCV)` : name)).join(", ") ||
        "its path only",
    ],
    ["Platforms", loader.platforms.map((index) => platforms[index]?.name).join(", ") || "none"],
    ["A program gets", nameAt(loader.defaultDevice) ?? "no default device"],
    ["OpenCV would get", nameAt(loader.opencvDefaultDevice) ?? "no GPU, and runs on the CPU without OpenCL"],
  ];
  return [heading, ...table(rows)];
}

/** A section for each loader and each platform. */
export function describeOpencl({ loaders, platforms }: Opencl): string[][] {
  if (loaders.length === 0) return [["No OpenCL loader (libOpenCL.so.1) was found."]];
  return [
    ...loaders.map((loader) => describeLoader(loader, platforms)),
    ...platforms.map((platform, index) => describePlatform(platform, index, loaders)),
  ];
}
