import { basename, join } from "node:path";
import { listFolder, readLink, readValue } from "./files";

/** A graphics device as sysfs shows it. Reading these files wakes nothing. */
export interface PciGpu {
  address: string;
  folder: string;
  /** Such as 10de:2860. */
  model: string;
  /** Null when none is bound. */
  driver: string | null;
}

/** Any spelling of a PCI address as the kernel's, which has a domain of at least four digits. */
export function pciAddress(text: string | undefined): string | null {
  const [, domain = "0", rest] = /^(?:([\da-f]{1,8}):)?([\da-f]{2}:[\da-f]{2}\.[0-7])$/i.exec(text?.trim() ?? "") ?? [];
  return rest ? `${Number.parseInt(domain, 16).toString(16).padStart(4, "0")}:${rest.toLowerCase()}` : null;
}

const DISPLAY_CLASS = "0x03";

/** `vendor` as sysfs spells it, such as 0x10de. */
export function pciGpus(root: string, vendor: string): PciGpu[] {
  const devices = join(root, "sys/bus/pci/devices");
  return listFolder(devices).flatMap((name) => {
    const folder = join(devices, name);
    const address = pciAddress(name);
    if (!address || readValue(`${folder}/vendor`) !== vendor) return [];
    if (!(readValue(`${folder}/class`) ?? DISPLAY_CLASS).startsWith(DISPLAY_CLASS)) return [];
    const model = `${vendor}:${readValue(`${folder}/device`) ?? "????"}`.replaceAll("0x", "");
    const driver = readLink(`${folder}/driver`);
    return [{ address, folder, model, driver: driver && basename(driver) }];
  });
}

export function isSuspended({ folder }: PciGpu): boolean {
  return readValue(`${folder}/power/runtime_status`)?.startsWith("suspend") ?? false;
}

export function isAlwaysOn({ folder }: PciGpu): boolean {
  return readValue(`${folder}/power/control`) === "on";
}

/** Whether the kernel would suspend it when idle. Servers may allow that and never do it. */
export function maySuspend(root: string, { folder }: PciGpu): boolean {
  if (readValue(`${folder}/power/control`) !== "auto") return false;
  if (readValue(`${folder}/power/runtime_suspended_time`) !== "0") return true;
  return listFolder(join(root, "sys/class/power_supply")).some((name) => name.startsWith("BAT"));
}
