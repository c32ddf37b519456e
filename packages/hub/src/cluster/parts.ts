import { factsSchema, skippedSchema, statusSchema } from "@warpwatch/model";
import { z } from "zod";
import type { Fleet, FleetHost } from "../fleet/fleet";
import type { Summary } from "../fleet/summary";
import { decodePulse, encodePulse, parseText } from "./pulse";

/** A summary is stored in parts, so that each is written and read only when it has changed. */
export type Part = "facts" | "status" | "skipped" | "pulse";

const VERSION = 1;

const versioned = <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
  z.tuple([z.literal(VERSION), schema]).transform(([, value]) => value);

const storedFacts = versioned(factsSchema);
const storedStatus = versioned(statusSchema);
const storedSkipped = versioned(z.array(skippedSchema));

export const encodePart = (summary: Summary, part: Part): string =>
  part === "pulse" ? encodePulse(summary) : JSON.stringify([VERSION, summary[part]]);

/** A part that cannot be read counts as none: the agent sends it again when it connects. */
export function adoptPart(fleet: Fleet, host: FleetHost, part: string, text: string): void {
  if (part === "facts") fleet.setFacts(host, parseText(storedFacts, text) ?? null);
  else if (part === "status") fleet.setStatus(host, parseText(storedStatus, text) ?? null);
  else if (part === "skipped") host.summary.skipped = parseText(storedSkipped, text) ?? [];
  else if (part === "pulse") adoptPulse(fleet, host, text);
}

/** Pulses come through both Redis and Postgres, so an older one may follow a newer. */
function adoptPulse(fleet: Fleet, host: FleetHost, text: string): void {
  const pulse = decodePulse(text);
  if (!pulse) return;
  const { summary } = host;
  const held = summary.lastSeenAt ?? 0;
  // A time in the future is from before a clock was put back.
  if ((pulse.lastSeenAt ?? 0) < held && held <= Date.now()) return;
  summary.lastSeenAt = pulse.lastSeenAt;
  summary.loads = pulse.loads;
  if (pulse.sample?.second !== summary.sample?.second) fleet.setSample(host, pulse.sample);
}
