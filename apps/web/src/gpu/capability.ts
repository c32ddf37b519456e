import { describeCores, describePcie, type FleetGpu, type GpuFacts, type PcieLink } from "@warpwatch/model";
import { factText, joinKnown } from "../lib/fact-text";

export const MIG_MEANS = "Multi-Instance GPU: one GPU split into isolated parts, each with memory of its own.";

export const vendorNames: Record<GpuFacts["vendor"], string> = { nvidia: "NVIDIA", amd: "AMD", intel: "Intel" };

/** A line of a GPU's page, and a row of a comparison. */
export interface GpuFact {
  key: keyof GpuFacts;
  group: "Compute" | "Memory and video" | "Connections";
  label: string;
  means?: string;
  /** False where the fact has no meaning, which is not the same as unknown. */
  appliesTo(gpu: GpuFacts): boolean;
  read(gpu: GpuFacts): string | null;
}

type Spec = Pick<GpuFact, "key" | "label"> & Partial<GpuFact> & { unit?: Parameters<typeof factText>[1] };

export const isNvidia = ({ vendor }: Pick<GpuFacts, "vendor">): boolean => vendor === "nvidia";
const isOnPcie = ({ integrated, memoryShared }: GpuFacts): boolean => !integrated && !memoryShared;
const onOrOff = (value: boolean | null): string | null => (value === null ? null : value ? "on" : "off");

/** A term of CUDA's, which another maker's GPU has only when its driver gives a value. */
const cuda = (spec: Spec): Spec => ({ ...spec, appliesTo: (gpu) => isNvidia(gpu) || gpu[spec.key] !== null });

function factsOf(group: GpuFact["group"], specs: Spec[]): GpuFact[] {
  return specs.map(({ unit, ...spec }) => ({
    group,
    appliesTo: () => true,
    read: (gpu) => factText(gpu[spec.key] as string | number | boolean | null, unit),
    ...spec,
  }));
}

function nvlinks({ nvlinkCount: count, nvlinkActiveCount: active }: GpuFacts): string | null {
  if (count === null) return null;
  if (count === 0) return "none";
  return active === null ? `${count} links` : `${active} of ${count} links active`;
}

export const gpuFacts: readonly GpuFact[] = [
  ...factsOf("Compute", [
    { key: "architecture", label: "Architecture" },
    cuda({
      key: "computeCapability",
      label: "Compute capability",
      means: "NVIDIA's version number for what a GPU's hardware can do. Programs are built for it.",
    }),
    {
      key: "cores",
      label: "Cores",
      means:
        "OpenCL counts compute units, which NVIDIA calls streaming multiprocessors (SMs). Data sheets count cores.",
      read: describeCores,
    },
    { key: "maxSmClockMhz", label: "Highest clock", unit: "MHz" },
    {
      key: "peakFp32Gflops",
      label: "Theoretical fp32 rate",
      means: "Two 32-bit operations for each core and cycle, at the highest clock. Real programs reach less.",
      unit: "GFLOPS",
    },
    cuda({ key: "warpSize", label: "Warp size", means: "Threads that are scheduled together." }),
    cuda({ key: "maxThreadsPerBlock", label: "Threads per block", means: "A launch with larger blocks fails." }),
    cuda({ key: "maxThreadsPerSm", label: "Threads per SM", means: "How many one compute unit holds at once." }),
    cuda({
      key: "sharedMemoryPerBlockBytes",
      label: "Shared memory per block",
      means: "Fast memory that a block's threads share. Above 48 KiB a kernel must opt in.",
      unit: "bytes",
    }),
    cuda({
      key: "sharedMemoryPerSmBytes",
      label: "Shared memory per SM",
      means: "The blocks on one compute unit divide it among them.",
      unit: "bytes",
    }),
  ]),
  ...factsOf("Memory and video", [
    {
      key: "memoryTotalBytes",
      label: "Memory",
      read: (gpu) => joinKnown([factText(gpu.memoryTotalBytes, "bytes"), gpu.memoryShared && "shared with the host"]),
    },
    { key: "memoryBusBits", label: "Memory bus", unit: "bits" },
    { key: "maxMemoryClockMhz", label: "Highest memory clock", unit: "MHz" },
    {
      key: "peakBandwidthBytesPerSecond",
      label: "Theoretical bandwidth",
      means: "What the memory bus carries at the highest memory clock. Real programs reach less.",
      unit: "bytes/s",
    },
    {
      key: "eccEnabled",
      label: "ECC",
      means: "Error-correcting memory: it repairs a flipped bit, and notices two.",
      read: ({ eccEnabled }) => onOrOff(eccEnabled),
    },
    cuda({ key: "migEnabled", label: "MIG", means: MIG_MEANS, read: ({ migEnabled }) => onOrOff(migEnabled) }),
    { key: "hasVideoDecoder", label: "Video decode", means: "Whether it has hardware that decodes video." },
    { key: "hasVideoEncoder", label: "Video encode", means: "Whether it has hardware that encodes video." },
  ]),
  ...factsOf("Connections", [
    { key: "pcieCard", label: "PCIe of the card", appliesTo: isOnPcie, read: ({ pcieCard }) => describePcie(pcieCard) },
    { key: "pcieSlot", label: "PCIe of the slot", appliesTo: isOnPcie, read: ({ pcieSlot }) => describePcie(pcieSlot) },
    cuda({ key: "nvlinkCount", label: "NVLink", means: "NVIDIA's direct links between GPUs.", read: nvlinks }),
    {
      key: "numaNode",
      label: "NUMA node",
      means: "The part of the host's processors and memory that is nearest to this GPU.",
    },
  ]),
];

export interface LinkReading {
  now: string | null;
  /** How it stands against what card and slot allow. */
  note: string | null;
  isFault: boolean;
}

/** Below this load a GPU may save power on its link. */
const BUSY_PERCENT = 50;

/** Null for a GPU that is not on a PCIe link. */
export function readLink(gpu: FleetGpu): LinkReading | null {
  if (!isOnPcie(gpu)) return null;
  const { pcieLink: link, pcieCard: card, pcieSlot: slot } = gpu;
  const reading = (note: string | null, isFault = false): LinkReading => ({ now: describePcie(link), note, isFault });
  const both = (part: keyof PcieLink): number | null =>
    card?.[part] && slot?.[part] ? Math.min(card[part], slot[part]) : null;
  const allowed = { generation: both("generation"), width: both("width") };
  const isBelow = (part: keyof PcieLink, limit: PcieLink | null): boolean =>
    Boolean(link?.[part]) && Number(link?.[part]) < (limit?.[part] ?? 0);

  const isBusy = (gpu.metrics.utilizationPercent ?? 0) >= BUSY_PERCENT;
  const below = `Below the ${describePcie(allowed)} that card and slot allow.`;
  if (isBelow("width", allowed)) {
    return isBusy ? reading(`${below} Reseat the card.`, true) : reading(`${below} Look again under load.`);
  }
  if (isBelow("generation", allowed)) return reading(isBusy ? below : "An idle GPU slows its link to save power.");
  if (!(link?.generation && link.width && allowed.generation && allowed.width)) return reading(null);
  const slotLimits = isBelow("generation", card) || isBelow("width", card);
  return reading(slotLimits ? "All that the slot allows; the card could do more." : "All that the card allows.");
}
