import { z } from "zod";

/** What a figure is set against: the median of like results, and their robust spread (1.48 times the MAD). */
export const baselineSchema = z.object({ count: z.int(), median: z.number(), spreadPercent: z.number() });
export type Baseline = z.infer<typeof baselineSchema>;

export const comparisonSchema = baselineSchema.extend({
  /** In speed, so that negative is worse also for a time. */
  differencePercent: z.number(),
  slow: z.boolean(),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const causeSchema = z.object({
  cause: z.enum([
    "shared",
    "narrow-link",
    "slow-link",
    "power-limit",
    "heat",
    "power-brake",
    "clocks",
    "driver-change",
  ]),
  text: z.string(),
});
export type Cause = z.infer<typeof causeSchema>;

/** Whether a result is that of a healthy GPU. */
export const assessmentSchema = z.object({
  slow: z.boolean(),
  summary: z.string(),
  /** The likeliest first. Empty when there is no shortfall, or nothing that was seen explains it. */
  causes: z.array(causeSchema),
  measurements: z.array(
    z.object({
      name: z.string(),
      limitPercent: z.number().nullable(),
      /** Against the latest results of the GPUs of this model. */
      fleet: comparisonSchema.nullable(),
      /** Against this GPU's earlier results. */
      history: comparisonSchema.nullable(),
    }),
  ),
});
export type Assessment = z.infer<typeof assessmentSchema>;

export interface Shortfall {
  name: string;
  against: "fleet" | "history";
  comparison: Comparison;
}

/** The largest of those that count as slow. */
export function worstShortfall(measurements: Assessment["measurements"]): Shortfall | undefined {
  return measurements
    .flatMap((measurement) =>
      (["fleet", "history"] as const).flatMap((against) => {
        const comparison = measurement[against];
        return comparison?.slow ? [{ name: measurement.name, against, comparison }] : [];
      }),
    )
    .sort((a, b) => a.comparison.differencePercent - b.comparison.differencePercent)[0];
}
