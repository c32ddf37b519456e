import { isWorking, type Row, readerOf, type Verdict, verdictOfFlag, verdictSchema } from "@warpwatch/model";
import { z } from "zod";

const HORIZON_SECONDS = [60, 300, 900];

const threeSchema = z.array(z.number()).length(HORIZON_SECONDS.length);

/** One GPU's verdict and averages as of its last known second. A weight is the share of its horizon that has been seen. */
export const dampedSchema = z.object({
  second: z.int(),
  verdict: verdictSchema,
  means: threeSchema,
  weights: threeSchema,
});
export type Damped = z.infer<typeof dampedSchema>;

const flagIn = readerOf("verdictFlags");
const sm = readerOf("smActivePercent");
const utilization = readerOf("utilizationPercent");
const encoder = readerOf("encoderPercent");
const decoder = readerOf("decoderPercent");

export const verdictIn = (row: Readonly<Row>): Verdict => verdictOfFlag(flagIn(row));

/** How much of a GPU's worth of work a second holds. */
function workIn(row: Readonly<Row>, verdict: Verdict): number | null {
  if (!isWorking(verdict)) return verdict === "unknown" ? null : 0;
  const percent = sm(row) ?? utilization(row);
  return percent === null ? null : Math.max(percent, encoder(row) ?? 0, decoder(row) ?? 0) / 100;
}

const DECAYS = HORIZON_SECONDS.map((seconds) => Math.exp(-1 / seconds));

/** Seconds that were not seen age the others, but count neither as work nor as rest. */
function damp(damped: Damped, second: number, work: number): void {
  const { means, weights } = damped;
  const elapsed = Math.max(1, second - damped.second);
  damped.second = second;
  for (let horizon = 0; horizon < DECAYS.length; horizon++) {
    const decay = DECAYS[horizon] ?? 0;
    const weight = (weights[horizon] ?? 0) * (elapsed === 1 ? decay : decay ** elapsed) + 1 - decay;
    const mean = means[horizon] ?? 0;
    means[horizon] = mean + ((work - mean) * (1 - decay)) / weight;
    weights[horizon] = weight;
  }
}

/** Adds a host's second to its GPUs' averages, which are by GPU id. */
export function addSecond(loads: Map<string, Damped>, second: number, rows: ReadonlyMap<string, Row>): void {
  for (const [id, row] of rows) {
    const verdict = verdictIn(row);
    const work = workIn(row, verdict);
    if (work === null) continue;
    const known = loads.get(id);
    const damped = known ?? { second, verdict, means: [0, 0, 0], weights: [0, 0, 0] };
    damped.verdict = verdict;
    damp(damped, second, work);
    if (!known) loads.set(id, damped);
  }
}
