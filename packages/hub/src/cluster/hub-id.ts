import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Address } from "../http/server";

/** Tells apart containers that have one host name and port. Empty where there is no /proc. */
function networkOf(proc: string): string {
  try {
    const network = readFileSync(join(proc, "sys/kernel/random/boot_id")) + readlinkSync(join(proc, "self/ns/net"));
    return `/${createHash("sha256").update(network).digest("hex").slice(0, 8)}`;
  } catch {
    return "";
  }
}

/**
 * No two running hubs have the same, since only one process can listen on an address in one network of one boot.
 * A hub that is restarted there has it again, and so does not wait out its own leases.
 */
export const hubIdAt = ({ host, port }: Address, proc = "/proc"): string =>
  `${hostname()}/${host}:${port}${networkOf(proc)}`;
