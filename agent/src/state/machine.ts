import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { hardwareIds } from "../collectors";

/** What tells one machine from another. No mark does so alone: each can be shared, and each can change. */
export interface Machine {
  /** Null in most containers. Diskless nodes often share one. */
  machineId: string | null;
  /** The name that it reports under. */
  name: string;
  hardware: string[];
  bootId: string;
}

const BOOT_ID = "proc/sys/kernel/random/boot_id";
const ID = /^[0-9a-z][\w-]{0,63}$/i;

function firstLine(root: string, paths: string[], shape: RegExp): string | null {
  for (const path of paths) {
    try {
      const line = readFileSync(join(root, path), "utf8").split("\n", 1)[0]?.trim() ?? "";
      // systemd writes "uninitialized" into an image's machine id.
      if (shape.test(line) && line !== "uninitialized") return line;
    } catch {
      // The next path may exist.
    }
  }
  return null;
}

/** `root` stands in for `/`, and `name` for the host name. */
export function readMachine(root: string, name: string | undefined): Machine {
  return {
    machineId: firstLine(root, ["etc/machine-id", "var/lib/dbus/machine-id"], ID),
    name: name ?? firstLine(root, ["proc/sys/kernel/hostname", "etc/hostname"], /./) ?? hostname(),
    // Without the GPUs, which move between machines.
    hardware: hardwareIds(root, { gpus: [] }),
    bootId: firstLine(root, [BOOT_ID], ID) ?? firstLine("/", [BOOT_ID], ID) ?? "unknown",
  };
}

/** How many of machine id, name and hardware say that these are one machine. Two are needed. */
export function agreement(saved: Machine, now: Machine): number {
  const sameId = saved.machineId === now.machineId;
  // Containers share their host's boot, so it stands in for hardware only beside the same machine id.
  const sameBody = saved.hardware.some((id) => now.hardware.includes(id)) || (sameId && saved.bootId === now.bootId);
  return Number(sameId) + Number(saved.name === now.name) + Number(sameBody);
}

export const AGREEMENT_NEEDED = 2;
