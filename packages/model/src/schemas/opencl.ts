import { z } from "zod";
import { limits } from "../limits";
import { countSchema, hostText, idSchema, orUnknown } from "./fields";

const width = orUnknown(countSchema);

export const openclDeviceSchema = z.object({
  name: hostText(),
  type: z.enum(["cpu", "gpu", "accelerator", "custom"]),
  vendor: orUnknown(hostText()),
  available: orUnknown(z.boolean()),
  /** Such as "3.0". */
  openclVersion: orUnknown(hostText()),
  openclCVersion: orUnknown(hostText()),
  driverVersion: orUnknown(hostText()),
  imageSupport: orUnknown(z.boolean()),
  doubleSupport: orUnknown(z.boolean()),
  computeUnits: orUnknown(countSchema),
  maxWorkGroupSize: orUnknown(countSchema),
  localMemoryBytes: orUnknown(countSchema),
  globalMemoryBytes: orUnknown(countSchema),
  maxAllocationBytes: orUnknown(countSchema),
  unifiedMemory: orUnknown(z.boolean()),
  /** Preferred; 0 where the type is not supported. */
  vectorWidths: z.object({
    char: width,
    short: width,
    int: width,
    long: width,
    half: width,
    float: width,
    double: width,
  }),
  /** The physical GPU. */
  gpuId: orUnknown(idSchema),
  /** The value of OPENCV_OPENCL_DEVICE that selects it. */
  opencvDevice: orUnknown(hostText()),
});
export type OpenclDevice = z.infer<typeof openclDeviceSchema>;

export const openclPlatformSchema = z.object({
  name: hostText(),
  vendor: orUnknown(hostText()),
  version: orUnknown(hostText()),
  state: z.enum(["ok", "failed", "hung"]),
  detail: orUnknown(hostText(limits.detailLength)),
  devices: z.array(openclDeviceSchema).max(limits.openclDevicesPerPlatform),
});
export type OpenclPlatform = z.infer<typeof openclPlatformSchema>;

/** Indexes into `platforms` and its `devices`. */
const devicePlaceSchema = z.object({ platform: countSchema, device: countSchema });

export const openclLoaderSchema = z.object({
  path: hostText(limits.pathLength),
  /** The names under which programs open it, such as libOpenCL.so.1. */
  names: z.array(hostText()).max(limits.installedPerKind),
  /** One that is `untrusted` or `skipped` was not asked. */
  state: z.enum(["ok", "failed", "hung", "untrusted", "skipped"]),
  detail: orUnknown(hostText(limits.detailLength)),
  /** The indexes of the platforms that it shows, in its order. */
  platforms: z.array(countSchema).max(limits.installedPerKind),
  /** What a program gets that takes the first platform's default device, and what OpenCV gets with no variable set. */
  defaultDevice: orUnknown(devicePlaceSchema),
  opencvDefaultDevice: orUnknown(devicePlaceSchema),
});
export type OpenclLoader = z.infer<typeof openclLoaderSchema>;

export const openclSchema = z.object({
  /** Each once, whichever loaders show it. */
  platforms: z.array(openclPlatformSchema).max(limits.installedPerKind),
  loaders: z.array(openclLoaderSchema).max(limits.installedPerKind),
});
export type Opencl = z.infer<typeof openclSchema>;
