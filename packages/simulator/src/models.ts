const MIB = 2 ** 20;

/** A kind of GPU: its data sheet, and what its driver reports. */
export interface GpuModel {
  name: string;
  /** NVIDIA, unless given. */
  vendor?: "amd" | "intel";
  computeCapability?: string;
  chip?: { smCount: number; memoryBusBits: number; nvlinks?: number };
  pcieGeneration?: number;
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
  pcieGeneration: 5,
  limitWatts: 700,
  smClockMhz: 1980,
  gpm: true,
  hbm: true,
} as const;

export const models = {
  h200: {
    ...hopper,
    name: "NVIDIA H200",
    chip: { smCount: 132, memoryBusBits: 6016, nvlinks: 18 },
    memoryBytes: 143_771 * MIB,
    idleWatts: 84,
    memoryClockMhz: 3201,
  },
  h100: {
    ...hopper,
    name: "NVIDIA H100 80GB HBM3",
    chip: { smCount: 132, memoryBusBits: 5120, nvlinks: 18 },
    memoryBytes: 81_559 * MIB,
    idleWatts: 70,
    memoryClockMhz: 2619,
  },
  a100: {
    name: "NVIDIA A100-SXM4-80GB",
    computeCapability: "8.0",
    chip: { smCount: 108, memoryBusBits: 5120, nvlinks: 12 },
    pcieGeneration: 4,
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
    chip: { smCount: 142, memoryBusBits: 384 },
    pcieGeneration: 4,
    memoryBytes: 46_068 * MIB,
    idleWatts: 34,
    limitWatts: 350,
    smClockMhz: 2520,
    memoryClockMhz: 9001,
  },
  rtx4090: {
    name: "NVIDIA GeForce RTX 4090",
    computeCapability: "8.9",
    chip: { smCount: 128, memoryBusBits: 384 },
    pcieGeneration: 4,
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
    chip: { smCount: 48, memoryBusBits: 256 },
    memoryBytes: 122_570 * MIB,
    idleWatts: 5,
    limitWatts: 100,
    smClockMhz: 2418,
    memoryClockMhz: 4266,
    sharedMemory: true,
  },
  gtx750ti: {
    name: "NVIDIA GeForce GTX 750 Ti",
    computeCapability: "5.0",
    chip: { smCount: 5, memoryBusBits: 128 },
    pcieGeneration: 3,
    memoryBytes: 2048 * MIB,
    idleWatts: 2,
    limitWatts: 38.5,
    smClockMhz: 1293,
    memoryClockMhz: 2700,
    fan: true,
  },
  rx7900xtx: {
    name: "AMD Radeon RX 7900 XTX",
    vendor: "amd",
    pcieGeneration: 4,
    memoryBytes: 24_560 * MIB,
    idleWatts: 14,
    limitWatts: 327,
    smClockMhz: 2500,
    memoryClockMhz: 1249,
    fan: true,
  },
  uhd770: {
    name: "Intel UHD Graphics 770",
    vendor: "intel",
    memoryBytes: 65_536 * MIB,
    idleWatts: 0,
    limitWatts: 0,
    smClockMhz: 1650,
    memoryClockMhz: 0,
    sharedMemory: true,
  },
} satisfies Record<string, GpuModel>;
