import { join } from "node:path";
import { listFolder, readStart } from "../files";
import { type PciGpu, pciAddress } from "../pci";
import { amdProfile } from "./amd";
import { intelProfile } from "./intel";
import type { Profile } from "./profile";

export const drivers = {
  amdgpu: { vendor: "amd", profile: amdProfile },
  radeon: { vendor: "amd", profile: amdProfile },
  i915: { vendor: "intel", profile: intelProfile },
  xe: { vendor: "intel", profile: intelProfile },
} as const satisfies Record<
  string,
  { vendor: string; profile(card: string, driver: string, address: string): Profile }
>;

export type DriverName = keyof typeof drivers;

const isDriverName = (name: string): name is DriverName => Object.hasOwn(drivers, name);

/** A card as /sys/class/drm shows it. */
export interface Listing extends PciGpu {
  driver: DriverName;
  /** The cardN folder; `folder` is its PCI device's. */
  card: string;
  /** The board's maker and model, such as 1da2:e471. */
  subsystem: string | null;
  /** Its names in /dev/dri. */
  devices: string[];
}

/** The cards of the drivers above, without their connectors. Wakes nothing. */
export function listCards(root: string): Listing[] {
  const drm = join(root, "sys/class/drm");
  return listFolder(drm).flatMap((name) => {
    if (!/^card\d+$/.test(name)) return [];
    const card = join(drm, name);
    const folder = join(card, "device");
    const uevent = readStart(`${folder}/uevent`) ?? "";
    const field = (key: string): string | undefined => new RegExp(`^${key}=([\\w:.]+)`, "m").exec(uevent)?.[1];
    const driver = field("DRIVER") ?? "";
    const address = pciAddress(field("PCI_SLOT_NAME"));
    if (!address || !isDriverName(driver)) return [];
    const model = field("PCI_ID")?.toLowerCase() ?? "";
    const subsystem = field("PCI_SUBSYS_ID")?.toLowerCase() ?? null;
    return [{ address, folder, model, driver, card, subsystem, devices: [name, ...listFolder(`${folder}/drm`)] }];
  });
}
