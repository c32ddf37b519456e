// A machine as data. A field that is left out answers "not supported".

export const nvmlError = { noPermission: 4, driverNotLoaded: 9, gpuIsLost: 15, versionMismatch: 18, unknown: 999 };

export interface Faults {
  /** Every call returns this code. */
  error?: number;
  /** Codes for single calls, by symbol. */
  errors?: Record<string, number>;
  /** Calls whose symbol holds this text ("nvml" for all) block until it is taken away. */
  hangsIn?: string;
}

export interface StandInProcess {
  pid: number;
  bytes?: number;
}

export interface StandInGpu extends Faults {
  uuid?: string;
  name?: string | Buffer;
  serial?: string;
  busId?: string;
  capability?: [number, number];
  minorNumber?: number;
  cores?: number;
  powerLimitMilliwatts?: number;
  defaultPowerLimitMilliwatts?: number;
  vbios?: string;
  memoryBusBits?: number;
  eccMode?: number;
  /** Like `pendingMigMode`, it is the current mode when left out. */
  pendingEccMode?: number;
  pendingMigMode?: number;
  defaultEccMode?: number;
  persistence?: number;
  /** 2 is prohibited, and 3 exclusive. */
  computeMode?: number;
  /** By NVML's clock: 1 is the SMs', and 2 the memory's. */
  applicationClocks?: Record<number, number>;
  defaultApplicationClocks?: Record<number, number>;
  /** By NVML's threshold: 1 slowdown, 2 memory, 3 most in operation, 5 target. */
  thresholds?: Record<number, number>;
  correctedErrors?: [sinceReset: number, ever: number];
  uncorrectedErrors?: [sinceReset: number, ever: number];
  remappedRows?: [corrected: number, uncorrected: number, pending: number, failed: number];
  retiredPages?: [singleBits: number, doubleBit: number];
  retirementPending?: number;
  sramThresholdExceeded?: number;
  /** Feature 1 is the vGPU's own, and state 1 is licensed. A GPU that needs no licence has none. */
  licences?: { feature: number; state: number }[];
  pcieReplays?: number;
  /** 1 not started, 2 in progress, 3 completed with the return code `fabricStatus`. */
  fabricState?: number;
  fabricStatus?: number;
  /** 0 none, 1 reset, 2 reboot. */
  recoveryAction?: number;
  maxSmClock?: number;
  maxMemoryClock?: number;
  encoderCapacity?: number;
  /** 1 for each link that is up, 0 for each that is down. */
  nvlinks?: number[];
  nvlinkKibibytes?: [sent: number, received: number];
  cardPcieGeneration?: number;
  pcieGeneration?: number;
  pcieWidth?: number;
  memoryTotal?: number;
  memoryReserved?: number;
  memoryUsed?: number;
  utilization?: number;
  memoryBusy?: number;
  powerMilliwatts?: number;
  /** The power is 0.1 W when it is first read, and 0.1 W more each time. */
  numbersReadings?: boolean;
  temperature?: number;
  memoryTemperature?: number;
  fan?: number;
  smClock?: number;
  memoryClock?: number;
  clockReasons?: number;
  /** Each is given once to each event set. */
  xids?: number[];
  encoder?: number;
  decoder?: number;
  pcieRxKibibytes?: number;
  pcieTxKibibytes?: number;
  /** By GPM's metric ids. */
  gpm?: Record<number, number>;
  compute?: StandInProcess[];
  mps?: StandInProcess[];
  graphics?: StandInProcess[];
  /** The processes that have run lately. */
  loads?: { pid: number; percent: number }[];
  /** First asks for room for only half of its processes. */
  understatesProcesses?: boolean;
  migMode?: number;
  /** An empty object is an empty place. */
  mig?: StandInGpu[];
  /** Played over the other fields, one entry a second, in a loop. */
  trace?: StandInGpu[];
}

export interface Machine extends Faults {
  gpus: StandInGpu[];
  driverVersion?: string;
  cudaVersion?: number;
  v3RecordBytes?: number;
  /** Like `error`, but a process that has met it never recovers. */
  errorUntilRestart?: number;
  logsCalls?: boolean;
}
