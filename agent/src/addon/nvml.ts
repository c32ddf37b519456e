import type { GpuMetricName } from "@warpwatch/model";

// What the NVML lanes answer. A field that the driver does not give is left out.

/** NVML's return codes that change what the agent says or does. */
export const nvmlStatus = {
  success: 0,
  notSupported: 3,
  noPermission: 4,
  driverNotLoaded: 9,
  gpuIsLost: 15,
  versionMismatch: 18,
} as const;

interface Outcome {
  /** The return code, when the read failed as a whole. */
  status?: number;
}

export interface DriverAnswer extends Outcome {
  loadError?: string;
  count?: number;
  driverVersion?: string;
  /** 12040 for 12.4. */
  cudaVersion?: number;
}

export interface NvmlIdentity extends Outcome {
  uuid?: string;
  name?: string;
  busId?: string;
}

export interface NvmlFacts extends Outcome {
  serialNumber?: string;
  minorNumber?: number;
  cores?: number;
  computeCapability?: string;
  memoryTotalBytes?: number;
  memoryReservedBytes?: number;
  memoryStatus: number;
  defaultPowerLimitMilliwatts?: number;
  vbiosVersion?: string;
  memoryBusBits?: number;
  cardPcieGeneration?: number;
  /** The return code of asking for the H.264 encoder's capacity. */
  encoderStatus: number;
}

export interface NvmlDefaults extends Outcome {
  eccMode?: number;
  smMhz?: number;
  memoryMhz?: number;
  targetCelsius?: number;
  maxOperatingCelsius?: number;
  slowdownCelsius?: number;
  memoryMaxCelsius?: number;
}

export interface NvmlErrors extends Outcome {
  persistenceMode?: number;
  computeMode?: number;
  powerLimitMilliwatts?: number;
  corrected?: number;
  uncorrected?: number;
  uncorrectedEver?: number;
  remappedRows?: number;
  remappedRowsUncorrectable?: number;
  remapPending?: number;
  remapFailed?: number;
  recoveryAction?: number;
  sramThresholdExceeded?: number;
}

export interface NvmlSettings extends Outcome {
  eccMode?: number;
  pendingEccMode?: number;
  /** The application clocks. */
  smMhz?: number;
  memoryMhz?: number;
  retiredPages?: number;
  retirementPending?: number;
  pcieReplays?: number;
  fabricState?: number;
  /** The return code of a completed registration. */
  fabricStatus?: number;
}

export interface NvmlLicence extends Outcome {
  /** 0 for all but a virtual GPU. */
  isNeeded?: number;
  isHeld?: number;
}

export interface NvmlNvlinks extends Outcome {
  nvlinkCount?: number;
  nvlinkActiveCount?: number;
}

export interface NvmlNvlinkTraffic extends Outcome {
  /** The payload so far, of all links and both directions. */
  kibibytes?: number;
}

export interface NvmlMaxClocks extends Outcome {
  smMhz?: number;
  memoryMhz?: number;
}

export interface NvmlLink extends Outcome {
  generation?: number;
  width?: number;
}

export type NvmlReadings = Outcome & { uuid?: string } & Partial<Record<GpuMetricName, number>>;

export type NvmlProcessLists = Partial<Record<"compute" | "mps" | "graphics", { pid: number; memoryBytes?: number }[]>>;

export interface NvmlMigInstance extends NvmlProcessLists {
  index: number;
  uuid?: string;
  name?: string;
  memoryTotalBytes?: number;
  memoryUsedBytes?: number;
}

export interface NvmlTenants extends Outcome, NvmlProcessLists {
  migMode?: number;
  pendingMigMode?: number;
  instances?: NvmlMigInstance[];
}

export interface NvmlLoads extends Outcome {
  /** Only of processes that ran in the last few seconds, and sometimes several of one. */
  samples?: { pid: number; percent: number }[];
}

export interface GpuAnswer {
  identity?: NvmlIdentity;
  sample?: NvmlReadings;
  facts?: NvmlFacts;
  maxClocks?: NvmlMaxClocks;
  tenants?: NvmlTenants;
  loads?: NvmlLoads;
  link?: NvmlLink;
  pcie?: NvmlReadings;
  nvlinkTraffic?: NvmlNvlinkTraffic;
  /** Null where the driver offers no such events. */
  xids?: number[] | null;
  /** These five are left out while they are as last answered, since the identity was. */
  defaults?: NvmlDefaults;
  errors?: NvmlErrors;
  settings?: NvmlSettings;
  nvlinks?: NvmlNvlinks;
  licence?: NvmlLicence;
}

export type GpuQuestion = keyof GpuAnswer | "detach";
export type DriverQuestion = "survey" | "shutdown";
