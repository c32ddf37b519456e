import { throttleReasonsIn, type Unit } from "@warpwatch/model";

export const UNKNOWN = "not reported";

function bytes(count: number): string {
  if (count > 0 && count < 2 ** 20) return `${Math.round(count / 2 ** 10)} KiB`;
  return count >= 2 ** 30 ? `${(count / 2 ** 30).toFixed(1)} GiB` : `${Math.round(count / 2 ** 20)} MiB`;
}

const formats: Record<Unit, (value: number) => string> = {
  percent: (value) => `${value} %`,
  bytes,
  bytesPerSecond: (value) => `${bytes(value)}/s`,
  watts: (value) => `${value} W`,
  celsius: (value) => `${value} °C`,
  megahertz: (value) => `${value} MHz`,
  flags: (value) =>
    throttleReasonsIn(value)
      .map(({ label }) => label)
      .join(", ") || (value === 0 ? "none" : `0x${value.toString(16)}`),
  count: String,
};

export type Row = (string | number | null)[];

export const shown = (value: number | null, unit: Unit): string => (value === null ? UNKNOWN : formats[unit](value));

export function table(rows: Row[]): string[] {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? UNKNOWN)));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
}

export function yesOrNo(value: boolean | null, yes = "yes", no = "no"): string {
  if (value === null) return UNKNOWN;
  return value ? yes : no;
}
