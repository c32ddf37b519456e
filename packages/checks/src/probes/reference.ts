import { type Baseline, groupBy, medianOf, type ProbeResult } from "@warpwatch/model";
import { baselineOf } from "./baseline";

/** As much of a result as judging needs. */
export type Figures = Pick<ProbeResult, "probe" | "state" | "shared" | "reason" | "measurements" | "conditions">;

/** What like results have in common. It is stored, so it holds plain JSON. */
export interface Reference {
  /** By the measurement's name. */
  baselines: [name: string, baseline: Baseline][];
  smClockMhz: number | null;
  /** The one that most of them ran under. */
  driverVersion: string | null;
}

/** A failed run or one that shared its GPU says nothing of what the GPU can do. */
export const isComparable = ({ state, shared }: Pick<Figures, "state" | "shared">): boolean =>
  state === "passed" && !shared;

function commonest(texts: string[]): string | null {
  return [...groupBy(texts, (text) => text).values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? null;
}

export function referenceOf(results: readonly Figures[]): Reference {
  const comparable = results.filter(isComparable);
  const judged = comparable.flatMap(({ measurements }) => measurements).filter(({ better }) => better);
  const clocks = comparable.flatMap(({ conditions }) => conditions?.smClockMhz ?? []);
  return {
    baselines: [...groupBy(judged, ({ name }) => name)].flatMap(([name, measurements]): Reference["baselines"] => {
      const baseline = baselineOf(measurements.map(({ value }) => value));
      return baseline ? [[name, baseline]] : [];
    }),
    smClockMhz: clocks.length > 0 ? medianOf(clocks) : null,
    driverVersion: commonest(comparable.flatMap(({ conditions }) => conditions?.driverVersion ?? [])),
  };
}
