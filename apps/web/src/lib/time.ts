import { VERDICT_STALE_SECONDS } from "@warpwatch/model";

import { counted } from "./format";

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

export const secondsOf = (iso: string): number => Date.parse(iso) / 1000;
export const isoOf = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(".000Z", "Z");

export function formatDuration(seconds: number): string {
  if (seconds < MINUTE) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)} min`;
  if (seconds < 2 * DAY) return `${Math.floor(seconds / HOUR)} h`;
  return counted(Math.floor(seconds / DAY), "day");
}

export const formatAge = (seconds: number): string => `${formatDuration(seconds)} ago`;

function inLocalTime(options: Intl.DateTimeFormatOptions): (seconds: number) => string {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (seconds) => format.format(seconds * 1000);
}

export const formatClock = inLocalTime({ timeStyle: "medium" });
export const formatMinute = inLocalTime({ timeStyle: "short" });
export const formatDay = inLocalTime({ day: "numeric", month: "short" });
export const formatDate = inLocalTime({ dateStyle: "medium" });
export const formatMonth = inLocalTime({ month: "short", year: "numeric" });
export const formatMoment = inLocalTime({ dateStyle: "medium", timeStyle: "medium" });

export function formatSpan(from: number, to: number): string {
  const sameDay = to - from < DAY && formatDay(from) === formatDay(to);
  return `${formatMoment(from)} – ${sameDay ? formatClock(to) : formatMoment(to)}`;
}

/** How far the browser's time zone is ahead of UTC at that moment. */
export const zoneOffset = (seconds: number): number => -new Date(seconds * 1000).getTimezoneOffset() * MINUTE;

export function isStale(hostState: "online" | "offline", sampledSecond: number | null, now: number): boolean {
  return hostState === "offline" || (sampledSecond !== null && now - sampledSecond > VERDICT_STALE_SECONDS);
}
