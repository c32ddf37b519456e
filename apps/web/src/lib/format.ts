import type { Unit } from "@warpwatch/model";

export const NOT_REPORTED = "not reported";

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const WATT_UNITS = ["W", "kW", "MW"];
const byDecimals = [0, 1, 2].map((decimals) => new Intl.NumberFormat("en", { maximumFractionDigits: decimals }));

export function formatNumber(value: number, decimals: 0 | 1 | 2 = 0): string {
  return byDecimals[decimals]?.format(value) ?? String(value);
}

/** The power of `base` that leaves `value` with at most three or four digits. */
function magnitude(value: number, base: number, units: string[]): { divisor: number; unit: string } {
  let power = 0;
  while (power < units.length - 1 && Math.round(value / base ** power) >= base) power++;
  return { divisor: base ** power, unit: units[power] ?? "" };
}

const short = (value: number): string => formatNumber(value, value < 100 ? 1 : 0);

function scaled(value: number, base: number, units: string[]): string {
  const { divisor, unit } = magnitude(value, base, units);
  return `${short(value / divisor)} ${unit}`;
}

const formats: Record<Unit, (value: number) => string> = {
  percent: (value) => `${formatNumber(value, value < 10 ? 1 : 0)} %`,
  bytes: (value) => scaled(value, 1024, BYTE_UNITS),
  bytesPerSecond: (value) => `${scaled(value, 1024, BYTE_UNITS)}/s`,
  watts: (value) => scaled(value, 1000, WATT_UNITS),
  celsius: (value) => `${formatNumber(value)} °C`,
  megahertz: (value) => `${formatNumber(value)} MHz`,
  flags: (value) => `0x${value.toString(16)}`,
  count: (value) => formatNumber(value, 2),
};

export function formatValue(unit: Unit, value: number | null): string {
  return value === null ? NOT_REPORTED : formats[unit](value);
}

/** "61.2 / 80 GiB": both figures in the unit of the total. */
export function formatMemory(usedBytes: number | null, totalBytes: number | null): string {
  if (usedBytes === null || totalBytes === null) return formatValue("bytes", usedBytes);
  const { divisor, unit } = magnitude(totalBytes, 1024, BYTE_UNITS);
  return `${short(usedBytes / divisor)} / ${short(totalBytes / divisor)} ${unit}`;
}

export function shareOf(part: number | null, whole: number | null): number | null {
  return part === null || !whole ? null : Math.min(1, part / whole);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** A model's name without the maker's prefixes, which every row would repeat. */
export function shortModel(name: string): string {
  return name.replace(/^(NVIDIA |AMD (?=Radeon|Instinct)|Intel (?=Arc|Iris|UHD))?(GeForce |Tesla )?(?=.)/, "");
}

export interface NamedGpu {
  id: string;
  index: number | null;
  pciAddress?: string | null;
}

/** Only NVIDIA's driver numbers its GPUs. The others go by their place on the bus. */
const placeOf = ({ pciAddress }: NamedGpu): string | undefined => pciAddress?.replace(/^0+:/, "");

/** Tells a GPU from the others in its host. */
export function gpuLabel(gpu: NamedGpu): string {
  return gpu.index === null ? (placeOf(gpu) ?? gpu.id.slice(-6)) : `#${gpu.index}`;
}

export function gpuTitle(gpu: NamedGpu): string {
  return `GPU ${gpu.index ?? placeOf(gpu) ?? ""}`.trim();
}
