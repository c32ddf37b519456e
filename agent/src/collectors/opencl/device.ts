import type { OpenclDevice } from "@warpwatch/model";
import { cl, clNvidia } from "../../addon/opencl";
import { countOrNull, textOrNull } from "../collector";
import { gpuIdOfUuid } from "../hardware";
import type { FoundDevice } from "./task";

/** What says which physical GPU a device is. */
export interface DeviceClues {
  gpuId: string | null;
  /** Domain, bus, device and function, each null where the driver's query does not give it. */
  pci: (number | null)[] | null;
  vendorId: number | null;
}

type Ask = (query: number) => Buffer | null;

const AMD_TOPOLOGY = { bytes: 24, pcie: 1, busAt: 21 };

const stringIn = (bytes: Buffer | null): string | undefined => bytes?.toString().split("\0")[0];
export const textIn = (bytes: Buffer | null): string | null => textOrNull(stringIn(bytes));

function numberIn(bytes: Buffer | null): number | null {
  if (bytes?.length === 4) return bytes.readUInt32LE();
  return bytes?.length === 8 ? countOrNull(Number(bytes.readBigUInt64LE())) : null;
}

/** A vendor's query means nothing, or something else, to a driver that does not name its extension. */
function pciOf(ask: Ask, extensions: string[]): DeviceClues["pci"] {
  const info = extensions.includes("cl_khr_pci_bus_info") ? ask(cl.DEVICE_PCI_BUS_INFO_KHR) : null;
  if (info?.length === 16) return [0, 4, 8, 12].map((offset) => info.readUInt32LE(offset));
  if (extensions.includes("cl_nv_device_attribute_query")) {
    const bus = numberIn(ask(clNvidia.DEVICE_PCI_BUS_ID_NV));
    // Its slot query is undocumented: programs disagree on whether it holds the function too.
    if (bus !== null) return [numberIn(ask(clNvidia.DEVICE_PCI_DOMAIN_ID_NV)), bus, null, null];
  }
  const topology = extensions.includes("cl_amd_device_attribute_query") ? ask(cl.DEVICE_TOPOLOGY_AMD) : null;
  const isPcie = topology?.length === AMD_TOPOLOGY.bytes && topology.readUInt32LE() === AMD_TOPOLOGY.pcie;
  return isPcie ? [null, ...topology.subarray(AMD_TOPOLOGY.busAt)] : null;
}

function typeOf(bits: number): OpenclDevice["type"] {
  if (bits & cl.DEVICE_TYPE_GPU) return "gpu";
  if (bits & cl.DEVICE_TYPE_CPU) return "cpu";
  return bits & cl.DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
}

export function readDevice(ask: Ask): FoundDevice {
  const number = (query: number): number | null => numberIn(ask(query));
  const flag = (query: number): boolean | null => {
    const value = number(query);
    return value === null ? null : value !== 0;
  };
  const version = (query: number): string | null => textIn(ask(query))?.match(/\d+\.\d+/)?.[0] ?? null;
  const extensions = stringIn(ask(cl.DEVICE_EXTENSIONS))?.split(" ");
  const hasDoubles = extensions?.some((name) => name === "cl_khr_fp64" || name === "cl_amd_fp64");
  return {
    facts: {
      name: textIn(ask(cl.DEVICE_NAME)) ?? "Unnamed device",
      type: typeOf(number(cl.DEVICE_TYPE) ?? 0),
      vendor: textIn(ask(cl.DEVICE_VENDOR)),
      available: flag(cl.DEVICE_AVAILABLE),
      openclVersion: version(cl.DEVICE_VERSION),
      openclCVersion: version(cl.DEVICE_OPENCL_C_VERSION),
      driverVersion: textIn(ask(cl.DRIVER_VERSION)),
      imageSupport: flag(cl.DEVICE_IMAGE_SUPPORT),
      doubleSupport: hasDoubles || (flag(cl.DEVICE_DOUBLE_FP_CONFIG) ?? hasDoubles ?? null),
      computeUnits: number(cl.DEVICE_MAX_COMPUTE_UNITS),
      maxWorkGroupSize: number(cl.DEVICE_MAX_WORK_GROUP_SIZE),
      localMemoryBytes: number(cl.DEVICE_LOCAL_MEM_SIZE),
      globalMemoryBytes: number(cl.DEVICE_GLOBAL_MEM_SIZE),
      maxAllocationBytes: number(cl.DEVICE_MAX_MEM_ALLOC_SIZE),
      unifiedMemory: flag(cl.DEVICE_HOST_UNIFIED_MEMORY),
      vectorWidths: {
        char: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR),
        short: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT),
        int: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_INT),
        long: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_LONG),
        half: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF),
        float: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
        double: number(cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
      },
    },
    clues: {
      gpuId: extensions?.includes("cl_khr_device_uuid") ? gpuIdOfUuid(ask(cl.DEVICE_UUID_KHR)) : null,
      pci: pciOf(ask, extensions ?? []),
      vendorId: number(cl.DEVICE_VENDOR_ID),
    },
  };
}
