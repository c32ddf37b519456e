import { z } from "zod";
import { limits } from "../limits";
import { countSchema, hostText, idSchema, orUnknown } from "./fields";

const count = orUnknown(countSchema);
const yesOrNo = orUnknown(z.boolean());

/** A GPU's settings and error counters. Null is unknown, and also what a card does not have. */
export const gpuHealthSchema = z.object({
  persistenceEnabled: yesOrNo,
  computeMode: orUnknown(z.enum(["default", "exclusive-process", "prohibited"])),
  /** What the modes will be after the next reset. */
  eccEnabledPending: yesOrNo,
  migEnabledPending: yesOrNo,
  eccEnabledByDefault: yesOrNo,
  applicationSmClockMhz: count,
  defaultApplicationSmClockMhz: count,
  applicationMemoryClockMhz: count,
  defaultApplicationMemoryClockMhz: count,
  /** The GPU's own thresholds. Only cards that steer towards a temperature have a target. */
  targetCelsius: count,
  maxOperatingCelsius: count,
  slowdownCelsius: count,
  memoryMaxCelsius: count,
  /** Since the driver was loaded or the GPU was reset. */
  uncorrectedErrors: count,
  correctedErrors: count,
  uncorrectedErrorsEver: count,
  remappedRows: count,
  /** Those of them that an uncorrectable error caused. */
  remappedRowsUncorrectable: count,
  remapPending: yesOrNo,
  remapFailed: yesOrNo,
  /** More uncorrectable errors on the chip itself than NVIDIA allows in a card's life. */
  sramThresholdExceeded: yesOrNo,
  retiredPages: count,
  retirementPending: yesOrNo,
  pcieReplays: count,
  /** Gained in the last ten minutes, or in as much of them as was watched. */
  pcieReplaysLately: count,
  /** The most that were ever seen active on this GPU in this host. */
  nvlinkMostActiveCount: count,
  /** What the driver says that the GPU needs before it can work again (its recovery action). */
  recoveryAction: orUnknown(z.enum(["none", "reset", "reboot"])),
  /** Registration with the NVSwitch fabric. `error` is the driver's word for a failed one. */
  fabric: orUnknown(
    z.object({ state: z.enum(["not-started", "in-progress", "completed"]), error: orUnknown(hostText()) }),
  ),
  /** Only a virtual GPU needs one. */
  vgpuLicence: orUnknown(z.enum(["not-needed", "held", "missing"])),
});
export type GpuHealth = z.infer<typeof gpuHealthSchema>;

/** Errors of one code on one device, since the host booted or the device was reset. */
export const standingXidSchema = z.object({
  code: countSchema,
  /** Null when the device is not a known GPU. */
  gpuId: orUnknown(idSchema),
  pciAddress: orUnknown(hostText()),
  count: countSchema,
  /** The last one, in seconds since 1970 on the host's clock. */
  lastSecond: count,
  pid: count,
  process: orUnknown(hostText()),
  message: orUnknown(hostText()),
});
export type StandingXid = z.infer<typeof standingXidSchema>;

export const infinibandPortSchema = z.object({
  device: hostText(),
  port: countSchema,
  active: z.boolean(),
  /** It has been seen active, so it is cabled. */
  wasActive: z.boolean(),
  linkLayer: orUnknown(hostText()),
  /** Ports with the same board id are peers. */
  boardId: orUnknown(hostText()),
  rateGigabitsPerSecond: orUnknown(z.number().nonnegative()),
  errorsLately: count,
});
export type InfinibandPort = z.infer<typeof infinibandPortSchema>;

const list = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodNullable<z.ZodArray<Item>>> =>
  orUnknown(z.array(item).max(limits.healthEntries));

/** What checks need to know of a host besides its facts. A null list could not be read, and `unseen` says why. */
export const hostHealthSchema = z.object({
  environment: orUnknown(z.enum(["bare-metal", "virtual-machine", "container", "wsl"])),
  laptop: yesOrNo,
  /** Every NVIDIA GPU on the PCI bus, with the kernel driver bound to it. */
  nvidiaOnBus: list(z.object({ pciAddress: hostText(), kernelDriver: orUnknown(hostText()) })),
  secureBoot: yesOrNo,
  /** The kernel refused the NVIDIA module's signature. */
  moduleRefused: yesOrNo,
  /** The module that is loaded, and the NVML library that a new process would get. */
  kernelModuleVersion: orUnknown(hostText()),
  libraryVersion: orUnknown(hostText()),
  /** DKMS or akmods builds the module for each new kernel. */
  moduleRebuilds: yesOrNo,
  cuda: orUnknown(
    z.object({
      state: z.enum(["ok", "absent", "failed", "hung"]),
      errorCode: count,
      detail: orUnknown(hostText(limits.detailLength)),
      uvmLoaded: yesOrNo,
      /** Device files that an ordinary user cannot open. */
      deniedDevices: list(hostText()),
      /** The GPUs' ids in CUDA's default order. */
      order: list(idSchema),
      /** The newest CUDA that an installed forward-compatibility package supports. */
      forwardCompatibleVersion: orUnknown(hostText()),
    }),
  ),
  nvswitchCount: count,
  fabricManager: orUnknown(z.object({ running: yesOrNo, version: orUnknown(hostText()) })),
  xids: list(standingXidSchema),
  /** NVSwitch errors. */
  sxids: list(standingXidSchema.extend({ fatal: z.boolean() })),
  infinibandPorts: list(infinibandPortSchema),
  /** Bridges above GPUs on which ACS redirects peer traffic. */
  acsBridges: list(hostText()),
  /** The JIT cache of each GPU process that maps code which must be compiled. */
  jitCaches: list(
    z.object({
      pid: countSchema,
      path: orUnknown(hostText(limits.pathLength)),
      state: z.enum(["ok", "off", "full", "unwritable"]),
    }),
  ),
  /** libnvidia-opencl.so.1 is where the system's loader finds it, whether or not an .icd file names it. */
  nvidiaOpenclInstalled: yesOrNo,
  /** The processes that have an OpenCL library mapped. */
  openclPids: list(countSchema),
  /** When each GPU last worked while memory was held on it, for those that have been idle for a minute or more. */
  idleSince: list(z.object({ gpuId: idSchema, second: countSchema })),
  /** The host's clock minus the hub's. */
  clockOffsetSeconds: orUnknown(z.number()),
  /** The spool has lately had to drop data that the hub does not have. */
  spoolDropping: yesOrNo,
  /** Checks that the host's own configuration exempts. */
  exemptChecks: z.array(hostText()).max(limits.healthEntries).default([]),
  /** By field: why it is unknown, and the permission that would reveal it. */
  unseen: z.record(hostText(), hostText(limits.detailLength)).default({}),
});
export type HostHealth = z.infer<typeof hostHealthSchema>;
