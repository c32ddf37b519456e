const MIB = 2 ** 20;

/** A kind of GPU: its data sheet, and what its driver reports. */
export interface GpuModel {
  name: string;
  computeCapability: string;
  cores: number;
  memoryBytes: number;
  idleWatts: number;
  limitWatts: number;
  smClockMhz: number;
  memoryClockMhz: number;
  /** Reports SM, tensor and bandwidth activity. */
  gpm?: true;
  hbm?: true;
  fan?: true;
  sharedMemory?: true;
}

const hopper = {
  computeCapability: "9.0",
  cores: 16_896,
  limitWatts: 700,
  smClockMhz: 1980,
  gpm: true,
  hbm: true,
} as const;

export const models = {
  h200: { ...hopper, name: "NVIDIA H200", memoryBytes: 143_771 * MIB, idleWatts: 84, memoryClockMhz: 3201 },
  h100: { ...hopper, name: "NVIDIA H100 80GB HBM3", memoryBytes: 81_559 * MIB, idleWatts: 70, memoryClockMhz: 2619 },
  a100: {
    name: "NVIDIA A100-SXM4-80GB",
    computeCapability: "8.0",
    cores: 6912,
    memoryBytes: 81_920 * MIB,
    idleWatts: 60,
    limitWatts: 400,
    smClockMhz: 1410,
    memoryClockMhz: 1593,
    hbm: true,
  },
  l40s: {
    name: "NVIDIA L40S",
    computeCapability: "8.9",
    cores: 18_176,
    memoryBytes: 46_068 * MIB,
    idleWatts: 34,
    limitWatts: 350,
    smClockMhz: 2520,
    memoryClockMhz: 9001,
  },
  rtx4090: {
    name: "NVIDIA GeForce RTX 4090",
    computeCapability: "8.9",
    cores: 16_384,
    memoryBytes: 24_564 * MIB,
    idleWatts: 20,
    limitWatts: 450,
    smClockMhz: 2730,
    memoryClockMhz: 10_501,
    fan: true,
  },
  gb10: {
    name: "NVIDIA GB10",
    computeCapability: "12.1",
    cores: 6144,
    memoryBytes: 122_570 * MIB,
    idleWatts: 5,
    limitWatts: 100,
    smClockMhz: 2418,
    memoryClockMhz: 4266,
    sharedMemory: true,
  },
} satisfies Record<string, GpuModel>;
