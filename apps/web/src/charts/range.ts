import { DAY, HOUR, isoOf, MINUTE, secondsOf } from "../lib/time";
import type { QueryChange } from "../lib/use-query";

export const presets = ["1m", "5m", "15m", "1h", "6h", "24h", "7d", "30d", "1y"] as const;
export type Preset = (typeof presets)[number];

const UNITS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, y: 365 * DAY };
export const SHORTEST_SECONDS = 10;
export const LONGEST_SECONDS = 10 * 365 * DAY;

/** In seconds since 1970. */
export interface Span {
  from: number;
  to: number;
}

/** A live range ends now and moves; a fixed one was zoomed to or linked. */
export type Range = { live: true; name: string; seconds: number } | ({ live: false } & Span);

const isAllowed = (seconds: number): boolean => seconds >= SHORTEST_SECONDS && seconds <= LONGEST_SECONDS;

function durationOf(text: string): number {
  const [, count, unit = ""] = /^(\d+)([a-z])$/.exec(text) ?? [];
  return Number(count) * (UNITS[unit] ?? Number.NaN);
}

/** `from` and `to` win over `range`, which stays in the URL as what a reset returns to. */
export function parseRange(text: string, fallback: Preset): Range {
  const query = new URLSearchParams(text);
  const from = Math.floor(secondsOf(query.get("from") ?? ""));
  const to = Math.ceil(secondsOf(query.get("to") ?? ""));
  if (from >= 0 && to > from) return { live: false, ...clampSpan({ from, to }) };
  const asked = query.get("range") ?? "";
  const name = isAllowed(durationOf(asked)) ? asked : fallback;
  return { live: true, name, seconds: durationOf(name) };
}

export function spanOf(range: Range, now: number): Span {
  return range.live
    ? { from: Math.floor(now) - range.seconds, to: Math.floor(now) }
    : { from: range.from, to: range.to };
}

/** Whole seconds, of an allowed length about the same middle, between 1970 and `latest`. */
export function clampSpan({ from, to }: Span, latest = Number.POSITIVE_INFINITY): Span {
  const seconds = Math.round(Math.min(LONGEST_SECONDS, Math.max(SHORTEST_SECONDS, to - from)));
  const end = Math.max(seconds, Math.min(Math.floor(latest), Math.round((from + to + seconds) / 2)));
  return { from: end - seconds, to: end };
}

/** Scales a span about the point at `share` of its length. */
export function zoomed({ from, to }: Span, factor: number, share = 0.5): Span {
  const fixed = from + (to - from) * share;
  return { from: fixed - (fixed - from) * factor, to: fixed + (to - fixed) * factor };
}

export function shifted({ from, to }: Span, share: number): Span {
  return { from: from + (to - from) * share, to: to + (to - from) * share };
}

export function queryOf(span: Span, now: number): QueryChange {
  const { from, to } = clampSpan(span, now);
  return { from: isoOf(from), to: isoOf(to) };
}
