import { assess, compare, isConclusive, type Reference } from "@warpwatch/checks";
import { type CohortKey, medianOf, type ProbeResult, type RunSummary } from "@warpwatch/model";

const CONCERNS = 100;

type Figure = RunSummary["figures"][number];
type About = Omit<Figure, "count" | "slowCount" | "median" | "worst" | "limitPercent">;

export interface Counted {
  id: string;
  hostId: string;
  result: ProbeResult;
  cohort: CohortKey | null;
  history: Reference | null;
}

/** One passed result. */
interface Entry {
  id: string;
  hostId: string;
  /** Neither shared, nor with enough history to be judged by. */
  needsPeers: boolean;
}

/** One measurement, over the results of one model for the same work. */
interface Series {
  about: About;
  cohort: CohortKey | null;
  points: { entry: Entry; value: number; isSlowForItself: boolean }[];
  limitPercents: number[];
}

export type Tallied = Omit<RunSummary, "concerns"> & { concernIds: string[] };

/**
 * The little of a run's results that its summary needs, so that each is read from the database once. What a result
 * is against its history never changes, and is kept. The fleet does change, so that judgement is made at each asking.
 */
export class Tally {
  private readonly failedIds: string[] = [];
  private readonly series = new Map<string, Series>();

  add({ id, hostId, result, cohort, history }: Counted): void {
    if (result.state === "failed") this.failedIds.push(id);
    const judged = assess(result, { fleet: null, history })?.measurements;
    if (!judged) return;
    const { deviceName: model, deviceType, probe, backend, workload, shared } = result;
    const entry = { id, hostId, needsPeers: !shared && !judged.some(({ history }) => isConclusive(history)) };
    for (const [place, { name, unit, better, value }] of result.measurements.entries()) {
      if (!better) continue;
      const about = { model, deviceType, probe, backend, workload: workload ?? "", shared, name, unit, better };
      const key = JSON.stringify([about, cohort?.model]);
      const series = this.series.get(key) ?? { about, cohort, points: [], limitPercents: [] };
      this.series.set(key, series);
      const { history, limitPercent } = judged[place] ?? {};
      series.points.push({ entry, value, isSlowForItself: history?.slow ?? false });
      if (limitPercent) series.limitPercents.push(limitPercent);
    }
  }

  sumUp(referenceFor: (cohort: CohortKey) => Reference | null): Tallied {
    const [slow, lonely, compared] = [new Set<Entry>(), new Set<Entry>(), new Set<Entry>()];
    const figures = [...this.series.values()].map(({ about, cohort, points, limitPercents }): Figure => {
      const { name, better, shared } = about;
      const reference = cohort && !shared ? referenceFor(cohort) : null;
      const baseline = new Map(reference?.baselines).get(name) ?? null;
      const slowPoints = points.filter(
        ({ value, isSlowForItself }) => isSlowForItself || (baseline && compare({ value, better }, baseline).slow),
      );
      for (const { entry } of slowPoints) slow.add(entry);
      for (const { entry } of points) if (entry.needsPeers) (isConclusive(baseline) ? compared : lonely).add(entry);
      const values = points.map(({ value }) => value);
      return {
        ...about,
        count: values.length,
        slowCount: slowPoints.length,
        median: medianOf(values),
        worst: values.reduce((worst, value) => (better === "lower" ? Math.max : Math.min)(worst, value)),
        limitPercent: limitPercents.length > 0 ? medianOf(limitPercents) : null,
      };
    });
    const slowCounts: Tallied["slowCounts"] = {};
    for (const { hostId } of slow) slowCounts[hostId] = (slowCounts[hostId] ?? 0) + 1;
    return {
      slowCounts,
      uncomparedCount: [...lonely].filter((entry) => !compared.has(entry)).length,
      concernIds: [...this.failedIds.sort(), ...[...slow].map(({ id }) => id).sort()].slice(0, CONCERNS),
      figures,
    };
  }
}
