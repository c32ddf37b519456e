import { type Assessment, type Comparison, type Measurement, type Shortfall, worstShortfall } from "@warpwatch/model";
import { compare, isConclusive } from "./baseline";
import { causesOf } from "./causes";
import type { Figures, Reference } from "./reference";

/** A good kernel on a healthy GPU gets past this share of the theoretical limit. */
const FAR_FROM_LIMIT_PERCENT = 70;

export interface References {
  /** The latest results of the GPUs of this model, this one's among them. */
  fleet: Reference | null;
  /** This GPU's earlier results. */
  history: Reference | null;
}

function against(
  measurement: Measurement,
  reference: Reference | null,
  fewest: number,
  shared: boolean,
): Comparison | null {
  const baseline = reference?.baselines.find(([name]) => name === measurement.name)?.[1];
  if (!measurement.better || !baseline || baseline.count < fewest) return null;
  const comparison = compare(measurement, baseline);
  return shared ? { ...comparison, slow: false } : comparison;
}

function summaryOf(
  measurements: Assessment["measurements"],
  shortfall: Shortfall | undefined,
  shared: boolean,
): string {
  if (shared) return "Not judged: it shared the GPU";
  if (shortfall) {
    const { name, against, comparison } = shortfall;
    const whom =
      against === "fleet" ? `the median of ${comparison.count} like GPUs` : `its own last ${comparison.count} results`;
    return `${name} is ${(-comparison.differencePercent).toFixed(1)} % slower than ${whom}`;
  }
  const peers = [
    measurements.some(({ fleet }) => isConclusive(fleet)) && "like GPUs",
    measurements.some(({ history }) => isConclusive(history)) && "its own history",
  ].filter(Boolean);
  return peers.length > 0 ? `In line with ${peers.join(" and ")}` : "Too few like results to compare with";
}

/** Null for a probe that did not pass, whose figures mean nothing. */
export function assess(result: Figures, references: References): Assessment | null {
  if (result.state !== "passed") return null;
  const measurements = result.measurements.map((measurement) => ({
    name: measurement.name,
    limitPercent: measurement.limit === null ? null : (100 * measurement.value) / measurement.limit,
    fleet: against(measurement, references.fleet, 2, result.shared),
    history: against(measurement, references.history, 1, result.shared),
  }));
  const shortfall = worstShortfall(measurements);
  const isFarFromLimit = measurements.some(({ limitPercent }) => (limitPercent ?? 100) < FAR_FROM_LIMIT_PERCENT);
  return {
    slow: shortfall !== undefined,
    summary: summaryOf(measurements, shortfall, result.shared),
    causes:
      shortfall || isFarFromLimit || result.shared
        ? causesOf(result, shortfall ? references[shortfall.against] : null)
        : [],
    measurements,
  };
}
