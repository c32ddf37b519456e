import { type FleetEvent, inventoryColumn } from "@warpwatch/model";
import { factText } from "../lib/fact-text";

export const changeKinds = ["fact-changed", "gpu-added", "gpu-removed", "gpu-moved", "boot"];

export interface Change {
  what: string;
  /** Null for a change that has no two sides, such as a boot. */
  sides: [before: string, after: string] | null;
}

function sidesOfFact({ fact, before, after }: FleetEvent["data"]): [string, string] {
  const unit = inventoryColumn(String(fact))?.unit;
  const [was, is] = [factText(before, unit) ?? "unknown", factText(after, unit) ?? "unknown"];
  // Rounding must not hide the change.
  if (was === is && unit) return [`${before} ${unit}`, `${after} ${unit}`];
  if (typeof after === "boolean" && String(fact).endsWith("Enabled")) return after ? ["off", "on"] : ["on", "off"];
  return [was, is];
}

/** Null for an event that is no change of fact. */
export function changeOf({ kind, data }: Pick<FleetEvent, "kind" | "data">): Change | null {
  const name = data.name ?? "A GPU";
  if (kind === "fact-changed") return { what: String(data.label ?? data.fact), sides: sidesOfFact(data) };
  if (kind === "gpu-added") return { what: `${name} was added`, sides: null };
  if (kind === "gpu-removed") return { what: `${name} is gone`, sides: null };
  if (kind === "gpu-moved") return { what: `${name} moved`, sides: [String(data.fromHost), String(data.toHost)] };
  return kind === "boot" ? { what: "The host booted", sides: null } : null;
}

export const changeText = ({ what, sides }: Change): string => (sides ? `${what}: ${sides.join(" → ")}` : what);
