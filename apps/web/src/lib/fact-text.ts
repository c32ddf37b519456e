import { type InventoryColumn, type InventoryValue, listText } from "@warpwatch/model";
import { formatNumber, formatValue } from "./format";

type FactUnit = NonNullable<InventoryColumn["unit"]>;

/** In powers of ten, as data sheets give rates. */
function rate(giga: number, unit: string): string {
  return giga < 1000
    ? `${formatNumber(giga, giga < 100 ? 1 : 0)} G${unit}`
    : `${formatNumber(giga / 1000, 2)} T${unit}`;
}

const units: Record<FactUnit, (value: number) => string> = {
  bytes: (value) => formatValue("bytes", value),
  "bytes/s": (value) => rate(value / 1e9, "B/s"),
  W: (value) => `${formatNumber(value, 1)} W`,
  MHz: (value) => formatValue("megahertz", value),
  GFLOPS: (value) => rate(value, "FLOPS"),
  bits: (value) => `${value} bits`,
};

/** A fact in words, or null when it is unknown. */
export function factText(value: InventoryValue | undefined, unit?: FactUnit): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return listText(value);
  return typeof value === "number" && unit ? units[unit](value) : String(value);
}

/** The parts that are known, or null when none is. */
export function joinKnown(parts: (string | false | null | undefined)[], separator = ", "): string | null {
  return parts.filter(Boolean).join(separator) || null;
}
