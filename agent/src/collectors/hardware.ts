import { createHash } from "node:crypto";
import { join } from "node:path";
import { DERIVED_GPU_PREFIX, type Facts, isDerivedGpuId, limits } from "@warpwatch/model";
import { listFolder, readLink, readValue } from "./files";

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

/** An id for a GPU that has no UUID, from its host and its place there. */
export function derivedGpuId(machineKey: string, place: string): string {
  return `${DERIVED_GPU_PREFIX}${digest(`${machineKey}\0${place}`)}`;
}

/** Values that many machines share: one digit throughout, and a firmware vendor's default. */
const PLACEHOLDER = /^(?:[0:-]+|[f:-]+|03000200-0400-0500-0006-000700080009)$/i;
const PERMANENT_ADDRESS = "0";

function permanentAddresses(root: string): (string | null)[] {
  const interfaces = join(root, "sys/class/net");
  return listFolder(interfaces)
    .map((name) => join(interfaces, name))
    .filter((folder) => readLink(`${folder}/device`) && readValue(`${folder}/addr_assign_type`) === PERMANENT_ADDRESS)
    .map((folder) => readValue(`${folder}/address`));
}

/** Digests of what survives a reinstall, by which a reimaged host reclaims its record. */
export function hardwareIds(root: string, facts: Pick<Facts, "gpus">): string[] {
  const values = [
    readValue(join(root, "sys/class/dmi/id/product_uuid")),
    ...facts.gpus.map(({ id }) => id).filter((id) => !isDerivedGpuId(id)),
    ...permanentAddresses(root),
  ];
  const digests = values.flatMap((value) => (value && !PLACEHOLDER.test(value) ? [digest(value.toLowerCase())] : []));
  return [...new Set(digests)].slice(0, limits.hardwareIds);
}

/** A driver's 16 bytes as NVML spells a GPU's id. Null for any other length, and for zeros. */
export function gpuIdOfUuid(bytes: Buffer | null | undefined): string | null {
  if (bytes?.length !== 16 || bytes.every((byte) => byte === 0)) return null;
  return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "GPU-$1-$2-$3-$4-");
}
