import type { GpuMetricName } from "@warpwatch/model";
import type { GpuSubject } from "./subjects";
import { type Family, joinLabels, labelText } from "./text";

type Read = Family<GpuSubject>["read"];

const MIB = 2 ** 20;

const wholeMib = (bytes: number | null): number | null => (bytes === null ? null : Math.floor(bytes / MIB));

const reading =
  (name: GpuMetricName): Read =>
  ({ metrics }) =>
    metrics[name];

/** Through whole thousandths, so that 93.4 % is 0.934 and not 0.9340000000000001. */
const ratio =
  (name: GpuMetricName): Read =>
  ({ metrics: { [name]: percent } }) =>
    percent === null ? null : Math.round(percent * 10) / 1000;

/** A driver that does not say what it reserves counts that as used. */
function freeMib({ facts, metrics: { memoryUsedBytes } }: GpuSubject): number | null {
  if (memoryUsedBytes === null || facts.memoryTotalBytes === null) return null;
  return wholeMib(Math.max(0, facts.memoryTotalBytes - (facts.memoryReservedBytes ?? 0) - memoryUsedBytes));
}

function lastXid({ host, facts }: GpuSubject): number | null {
  const own = host.status?.health?.xids?.filter(({ gpuId }) => gpuId === facts.id);
  if (!own) return null;
  return own.sort((a, b) => (a.lastSecond ?? 0) - (b.lastSecond ?? 0)).at(-1)?.code ?? 0;
}

function correctableRemaps({ status }: GpuSubject): number | null {
  const { remappedRows = null, remappedRowsUncorrectable = null } = status?.health ?? {};
  return remappedRows === null || remappedRowsUncorrectable === null ? null : remappedRows - remappedRowsUncorrectable;
}

/** DCGM divides NVML's KiB by 1,000. */
function nvlinkBandwidth({ metrics: { nvlinkBytesPerSecond } }: GpuSubject): number | null {
  return nvlinkBytesPerSecond === null ? null : Math.floor(nvlinkBytesPerSecond / 1024 / 1000);
}

function holdsLicence({ status }: GpuSubject): boolean | null {
  const licence = status?.health?.vgpuLicence;
  return licence ? licence === "held" : null;
}

const gauge = (name: string, help: string, read: Read): Family<GpuSubject> => ({ name: `DCGM_FI_${name}`, help, read });
const counter: typeof gauge = (...parts) => ({ ...gauge(...parts), type: "counter" });

/** Names, types and units are dcgm-exporter's. */
export const dcgmFamilies: Family<GpuSubject>[] = [
  gauge("DEV_SM_CLOCK", "The SMs' clock, in MHz.", reading("smClockMhz")),
  gauge("DEV_MEM_CLOCK", "The memory's clock, in MHz.", reading("memoryClockMhz")),
  gauge("DEV_MEMORY_TEMP", "The memory's temperature, in degrees Celsius.", reading("memoryTemperatureCelsius")),
  gauge("DEV_GPU_TEMP", "The die's temperature, in degrees Celsius.", reading("temperatureCelsius")),
  gauge("DEV_POWER_USAGE", "What the board draws, in W.", reading("powerWatts")),
  counter(
    "DEV_TOTAL_ENERGY_CONSUMPTION",
    "The power samples added up since this exporter started, in mJ.",
    ({ joules }) => joules && Math.round(joules * 1000),
  ),
  counter(
    "DEV_PCIE_REPLAY_COUNTER",
    "PCIe packets that had to be sent again.",
    (gpu) => gpu.status?.health?.pcieReplays,
  ),
  gauge("DEV_GPU_UTIL", "Time in which any work ran, in percent.", reading("utilizationPercent")),
  gauge("DEV_MEM_COPY_UTIL", "Time in which memory was read or written, in percent.", reading("memoryBusyPercent")),
  gauge("DEV_ENC_UTIL", "How busy the video encoder was, in percent.", reading("encoderPercent")),
  gauge("DEV_DEC_UTIL", "How busy the video decoder was, in percent.", reading("decoderPercent")),
  gauge("DEV_XID_ERRORS", "The code of the latest Xid that still stands, or 0 for none.", lastXid),
  gauge("DEV_FB_FREE", "Memory that programs can still take, in MiB.", freeMib),
  gauge("DEV_FB_USED", "Memory that programs hold, in MiB.", ({ metrics }) => wholeMib(metrics.memoryUsedBytes)),
  gauge("DEV_FB_RESERVED", "Memory that the driver keeps for itself, in MiB.", ({ facts, metrics }) =>
    metrics.memoryUsedBytes === null ? null : wholeMib(facts.memoryReservedBytes),
  ),
  gauge("DEV_NVLINK_BANDWIDTH_TOTAL", "Data over all NVLinks, in and out, in 1,000 KiB a second.", nvlinkBandwidth),
  gauge(
    "DEV_VGPU_LICENSE_STATUS",
    "1 if a virtual GPU holds its licence; 0 if not, or if none is needed.",
    holdsLicence,
  ),
  counter(
    "DEV_UNCORRECTABLE_REMAPPED_ROWS",
    "Memory rows replaced after uncorrectable errors.",
    ({ status }) => status?.health?.remappedRowsUncorrectable,
  ),
  counter("DEV_CORRECTABLE_REMAPPED_ROWS", "Memory rows replaced after corrected errors.", correctableRemaps),
  gauge("DEV_ROW_REMAP_FAILURE", "1 if a memory row could not be replaced.", (gpu) => gpu.status?.health?.remapFailed),
  gauge("PROF_GR_ENGINE_ACTIVE", "Time in which the engine had work, from 0 to 1.", ratio("engineActivePercent")),
  gauge("PROF_SM_ACTIVE", "How busy the SMs were, from 0 to 1.", ratio("smActivePercent")),
  gauge("PROF_SM_OCCUPANCY", "How full the SMs' warp slots were, from 0 to 1.", ratio("smOccupancyPercent")),
  gauge("PROF_PIPE_TENSOR_ACTIVE", "How busy the tensor cores were, from 0 to 1.", ratio("tensorActivePercent")),
  gauge("PROF_DRAM_ACTIVE", "Memory traffic against its peak, from 0 to 1.", ratio("memoryBandwidthPercent")),
  gauge("PROF_PCIE_TX_BYTES", "PCIe traffic out of the GPU, in bytes a second.", reading("pcieTxBytesPerSecond")),
  gauge("PROF_PCIE_RX_BYTES", "PCIe traffic into the GPU, in bytes a second.", reading("pcieRxBytesPerSecond")),
];

/** The NVIDIA GPUs among them, with the further labels that dcgm-exporter gives. */
export function dcgmSubjects(gpus: readonly GpuSubject[]): GpuSubject[] {
  return gpus
    .filter(({ facts }) => facts.vendor === "nvidia")
    .map((gpu) => {
      const { pciAddress, minorNumber, name } = gpu.facts;
      const further = labelText({
        // NVML's form: a domain of eight digits, in capitals.
        pci_bus_id: pciAddress?.toUpperCase().padStart("00000000:00:00.0".length, "0"),
        device: minorNumber === null ? null : `nvidia${minorNumber}`,
        modelName: name,
        Hostname: gpu.host.known.name,
        hostname: gpu.host.known.name,
        DCGM_FI_DRIVER_VERSION: gpu.host.known.facts?.host.driverVersion,
      });
      return { ...gpu, labels: joinLabels(gpu.labels, further) };
    });
}
