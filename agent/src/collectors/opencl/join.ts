import type { GpuFacts } from "@warpwatch/model";
import type { FoundDevice } from "./task";

const VENDOR_IDS: Record<GpuFacts["vendor"], number> = { nvidia: 0x10de, amd: 0x1002, intel: 0x8086 };

const theOnly = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);

function mayBeAt({ pciAddress }: GpuFacts, pci: (number | null)[] | null): boolean {
  const parts = pciAddress?.split(/[:.]/).map((part) => Number.parseInt(part, 16));
  return !parts || !pci || pci.every((part, position) => part === null || part === parts[position]);
}

/** The id of the physical GPU, or null rather than a guess. `siblings` are all of its platform's devices. */
export function gpuIdOf(device: FoundDevice, siblings: FoundDevice[], gpus: GpuFacts[]): string | null {
  const { gpuId, pci, vendorId } = device.clues;
  if (device.facts.type !== "gpu") return null;
  if (gpus.some(({ id }) => id === gpuId)) return gpuId;
  const candidates = gpus.filter((gpu) => mayBeAt(gpu, pci));
  const placed = pci && theOnly(candidates.filter(({ pciAddress }) => pciAddress !== null));
  if (placed) return placed.id;

  const ofVendor = candidates.filter(({ vendor }) => VENDOR_IDS[vendor] === vendorId);
  const rivals = siblings.filter(({ facts, clues }) => facts.type === "gpu" && clues.vendorId === vendorId);
  const bare = (name: string): string => name.replace(/^NVIDIA /, "");
  const isNamesake = ({ name }: { name: string }): boolean => bare(name) === bare(device.facts.name);
  if (theOnly(rivals) && theOnly(ofVendor)) return ofVendor[0]?.id ?? null;
  return (
    (theOnly(rivals.map(({ facts }) => facts).filter(isNamesake)) && theOnly(ofVendor.filter(isNamesake)))?.id ?? null
  );
}
