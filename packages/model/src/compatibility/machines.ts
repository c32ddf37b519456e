import type { Facts } from "../schemas/facts";
import { parseCapability } from "./code";
import { isDriverVersion } from "./drivers";

/** A kind of GPU. A null driver is taken to be new enough. */
export interface Machine {
  /** A compute capability, such as "9.0". */
  gpu: string;
  driver: string | null;
}

/** Null for a version that cannot be compared. */
export const knownDriver = (version: string | null): string | null =>
  version !== null && isDriverVersion(version) ? version : null;

/** The kinds of GPU on a host that run CUDA, oldest first. */
export function machinesOf({ host, gpus }: Pick<Facts, "host" | "gpus">): Machine[] {
  const capabilities = new Set(gpus.flatMap(({ computeCapability }) => parseCapability(computeCapability ?? "") ?? []));
  const driver = knownDriver(host.driverVersion);
  return [...capabilities].sort((a, b) => Number(a) - Number(b)).map((gpu) => ({ gpu, driver }));
}
