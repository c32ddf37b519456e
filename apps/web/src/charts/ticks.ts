import type { Unit } from "@warpwatch/model";
import { formatNumber, formatValue } from "../lib/format";
import { DAY, formatClock, formatDay, formatMinute, formatMonth, HOUR, MINUTE, zoneOffset } from "../lib/time";
import type { Span } from "./range";

export interface Tick {
  value: number;
  label: string;
}

const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
].sort((one, other) => one - other);
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60];

function monthTicks({ from, to }: Span, shortest: number): Tick[] {
  const months = MONTH_STEPS.find((count) => count * 28 * DAY >= shortest) ?? 120;
  const year = new Date(from * 1000).getFullYear();
  const ticks: Tick[] = [];
  for (let month = 0; ; month += months) {
    const value = new Date(year, month).getTime() / 1000;
    if (value > to) return ticks;
    if (value >= from) ticks.push({ value, label: formatMonth(value) });
  }
}

/** About `most` ticks or fewer, on round times of the browser's zone. */
export function timeTicks({ from, to }: Span, most: number): Tick[] {
  const shortest = (to - from) / Math.max(1, most);
  const step = TIME_STEPS.find((seconds) => seconds >= shortest);
  if (step === undefined) return monthTicks({ from, to }, shortest);
  const ticks: Tick[] = [];
  for (let local = Math.ceil((from + zoneOffset(from)) / step) * step; ; local += step) {
    const value = local - zoneOffset(local - zoneOffset(local));
    if (value > to) return ticks;
    const format = step < MINUTE ? formatClock : local % DAY === 0 ? formatDay : formatMinute;
    // The hour that a change of clocks skips falls on the next one.
    if (value >= from && value > (ticks.at(-1)?.value ?? -1)) ticks.push({ value, label: format(value) });
  }
}

/** So that an idle GPU's noise does not fill the chart. */
const LEAST_TOP: Partial<Record<Unit, number>> = { percent: 100, bytes: 2 ** 30, bytesPerSecond: 2 ** 26, celsius: 40 };

/** Round values from zero, or from below `low`, to at least `high`. Bytes are round in powers of two. */
export function valueTicks(unit: Unit, low: number, high: number, most: number): number[] {
  const top = Math.max(high, LEAST_TOP[unit] ?? 1);
  const bottom = Math.min(0, low);
  const shortest = (top - bottom) / most;
  const binary = unit === "bytes" || unit === "bytesPerSecond";
  const power = binary ? 1024 ** Math.floor(Math.log2(shortest) / 10) : 10 ** Math.floor(Math.log10(shortest));
  const multiples = binary ? [1, 2, 4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 128, 256, 512, 1024] : [1, 2, 2.5, 5, 10];
  const step = power * (multiples.find((multiple) => multiple * power >= shortest) ?? 1);
  const first = Math.floor(bottom / step);
  return Array.from({ length: Math.ceil(top / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** Clocks in megahertz are too wide for the axis. */
export function axisLabel(unit: Unit, value: number): string {
  return unit === "megahertz" ? `${formatNumber(value / 1000, 2)} GHz` : formatValue(unit, value);
}
