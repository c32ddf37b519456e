/** What every GPU of one compute capability has. */
export interface ComputeCapability extends Abilities {
  /** Such as "8.6". */
  version: string;
  architecture: string;
  /** FP32 cores. */
  coresPerSm: number;
  warpSize: number;
  maxThreadsPerBlock: number;
  maxThreadsPerSm: number;
  /** The most that a kernel can opt in to. */
  sharedMemoryPerBlockBytes: number;
  sharedMemoryPerSmBytes: number;
  /** The first CUDA toolkit that builds for it. */
  firstToolkit: string;
  /** Null while the newest toolkit still does. */
  lastToolkit: string | null;
}

/** The capability that brought each ability. */
const since = {
  globalAtomics: 1.1,
  sharedAtomics: 1.2,
  doubles: 1.3,
  floatAtomicAdd: 2.0,
  warpShuffle: 3.0,
  unifiedMemory: 3.0,
  dynamicParallelism: 3.5,
  half: 5.3,
  doubleAtomicAdd: 6.0,
  tensorCores: 7.0,
  bfloat16: 8.0,
  asyncCopy: 8.0,
  fp8: 8.9,
  clusters: 9.0,
  fp4: 10.0,
};
export type Ability = keyof typeof since;
type Abilities = Record<Ability, boolean>;

type Row = [
  version: string,
  architecture: string,
  coresPerSm: number,
  threadsPerSm: number,
  sharedKibPerBlock: number,
  sharedKibPerSm: number,
  firstToolkit: string,
  lastToolkit: string | null,
];

const rows: Row[] = [
  ["1.0", "Tesla", 8, 768, 16, 16, "1.0", "6.0"],
  ["1.1", "Tesla", 8, 768, 16, 16, "1.0", "6.5"],
  ["1.2", "Tesla", 8, 1024, 16, 16, "2.0", "6.5"],
  ["1.3", "Tesla", 8, 1024, 16, 16, "2.0", "6.5"],
  ["2.0", "Fermi", 32, 1536, 48, 48, "3.0", "8.0"],
  ["2.1", "Fermi", 48, 1536, 48, 48, "3.2", "8.0"],
  ["3.0", "Kepler", 192, 2048, 48, 48, "4.2", "10.2"],
  ["3.2", "Kepler", 192, 2048, 48, 48, "6.0", "10.2"],
  ["3.5", "Kepler", 192, 2048, 48, 48, "5.0", "11.8"],
  ["3.7", "Kepler", 192, 2048, 48, 112, "6.5", "11.8"],
  ["5.0", "Maxwell", 128, 2048, 48, 64, "6.0", "12.9"],
  ["5.2", "Maxwell", 128, 2048, 48, 96, "6.5", "12.9"],
  ["5.3", "Maxwell", 128, 2048, 48, 64, "7.0", "12.9"],
  ["6.0", "Pascal", 64, 2048, 48, 64, "8.0", "12.9"],
  ["6.1", "Pascal", 128, 2048, 48, 96, "8.0", "12.9"],
  ["6.2", "Pascal", 128, 2048, 48, 64, "8.0", "12.9"],
  ["7.0", "Volta", 64, 2048, 96, 96, "9.0", "12.9"],
  ["7.2", "Volta", 64, 2048, 96, 96, "9.1", "12.9"],
  ["7.5", "Turing", 64, 1024, 64, 64, "10.0", null],
  ["8.0", "Ampere", 64, 2048, 163, 164, "11.0", null],
  ["8.6", "Ampere", 128, 1536, 99, 100, "11.1", null],
  ["8.7", "Ampere", 128, 1536, 163, 164, "11.4", null],
  ["8.8", "Ampere", 128, 1536, 99, 100, "13.0", null],
  ["8.9", "Ada Lovelace", 128, 1536, 99, 100, "11.8", null],
  ["9.0", "Hopper", 128, 2048, 227, 228, "11.8", null],
  ["10.0", "Blackwell", 128, 2048, 227, 228, "12.8", null],
  ["10.3", "Blackwell", 128, 2048, 227, 228, "12.9", null],
  ["11.0", "Blackwell", 128, 1536, 227, 228, "13.0", null],
  ["12.0", "Blackwell", 128, 1536, 99, 100, "12.8", null],
  ["12.1", "Blackwell", 128, 1536, 99, 100, "12.9", null],
];

function fromRow(row: Row): ComputeCapability {
  const [version, architecture, coresPerSm, maxThreadsPerSm, blockKib, smKib, firstToolkit, lastToolkit] = row;
  const abilities = Object.entries(since).map(([ability, first]) => [ability, Number(version) >= first]);
  return {
    version,
    architecture,
    coresPerSm,
    warpSize: 32,
    maxThreadsPerBlock: Number(version) < 2 ? 512 : 1024,
    maxThreadsPerSm,
    sharedMemoryPerBlockBytes: blockKib * 1024,
    sharedMemoryPerSmBytes: smKib * 1024,
    firstToolkit,
    lastToolkit,
    ...(Object.fromEntries(abilities) as Abilities),
  };
}

/** Oldest first. */
export const computeCapabilities: readonly ComputeCapability[] = rows.map(fromRow);

/** Null for one that is newer than this table. */
export function capabilityOf(version: string | null | undefined): ComputeCapability | null {
  return computeCapabilities.find((capability) => capability.version === version) ?? null;
}
