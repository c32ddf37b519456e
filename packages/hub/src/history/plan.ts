import { limits } from "@warpwatch/model";
import { ceilTo, floorTo, type Grid, type Tier } from "@warpwatch/store";
import { HttpProblem } from "../http/problem";
import type { KeptFrom } from "./retention";

export interface Demand {
  /** Seconds since 1970; `to` is exclusive. */
  from: number;
  to: number;
  stepSeconds?: number | undefined;
  fleet: boolean;
  /** How many series are read side by side, and how many traces they give. */
  series: number;
  traces: number;
}

export interface Plan {
  tier: Tier;
  grid: Grid;
}

const HOUR = 3600;
const DAY = 86_400;
const DEFAULT_POINTS = 1000;
/** A host's charts have a line for each GPU. Their long ranges get fewer points, or one answer would be over 1 MB. */
const CROWDED = { traces: 32, seconds: HOUR, points: 400 };
/** Steps of 15 to 30 s are left out: they would decode many times the rows that 60 s needs. */
const USUAL_STEPS = [1, 2, 5, 10, 60, 120, 300, 900, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR].concat(
  [1, 2, 7, 30, 365, 3650].map((days) => days * DAY),
);

/** The finest step that each tier serves, and the time that one of its rows covers. */
const shapes: Record<Tier, { resolution: number; rowSeconds: number }> = {
  seconds: { resolution: 1, rowSeconds: 60 },
  minutes: { resolution: 60, rowSeconds: HOUR },
  fleet: { resolution: 60, rowSeconds: 60 },
  hours: { resolution: HOUR, rowSeconds: HOUR },
};

/** Chooses the step and the tier that serves it, or refuses the field at fault and says what would work. */
export function planRead(demand: Demand, keptFrom: KeptFrom): Plan {
  const { from, to, stepSeconds } = demand;
  if (!Number.isSafeInteger(from) || !Number.isSafeInteger(to) || from >= to) {
    throw HttpProblem.atField(400, "from", "must be a whole second before `to`");
  }
  const usual = USUAL_STEPS.map((step) => planStep(demand, step, keptFrom)).filter((plan) => !excessOf(plan, demand));
  if (stepSeconds === undefined) {
    const isCrowded = demand.traces > CROWDED.traces && to - from >= CROWDED.seconds;
    const plan = usual.find(({ grid }) => grid.steps <= (isCrowded ? CROWDED.points : DEFAULT_POINTS));
    if (plan) return plan;
    throw HttpProblem.atField(
      400,
      "from",
      "That is too much for one answer. Ask for a shorter range or fewer metrics.",
    );
  }
  if (!Number.isSafeInteger(stepSeconds) || stepSeconds < 1) {
    throw HttpProblem.atField(400, "stepSeconds", "must be a whole number, 1 or more");
  }
  const plan = planStep(demand, stepSeconds, keptFrom);
  const excess = excessOf(plan, demand);
  if (!excess) return plan;
  const better = usual.find(({ grid }) => grid.stepSeconds > stepSeconds)?.grid.stepSeconds;
  const advice = `Ask for a shorter range${better ? `, or for stepSeconds=${better}` : ""}`;
  throw HttpProblem.atField(400, "stepSeconds", `${excess}. ${advice}.`);
}

function planStep({ from, to, fleet }: Demand, wanted: number, keptFrom: KeptFrom): Plan {
  const coarsestFirst: Tier[] = fleet ? ["hours", "fleet"] : ["hours", "minutes", "seconds"];
  // Where every tier has lost the start of the range, the one that reaches furthest back will do.
  const reach = Math.max(from / 60, Math.min(...coarsestFirst.map((tier) => keptFrom[tier])));
  return coarsestFirst
    .filter((tier) => keptFrom[tier] <= reach)
    .map((tier): Plan => {
      const stepSeconds = ceilTo(wanted, shapes[tier].resolution);
      const start = floorTo(from, stepSeconds);
      return { tier, grid: { from: start, stepSeconds, steps: Math.ceil((to - start) / stepSeconds) } };
    })
    .reduce((best, plan) => (plan.grid.stepSeconds < best.grid.stepSeconds ? plan : best));
}

function excessOf({ tier, grid: { steps, stepSeconds } }: Plan, { series, traces }: Demand): string | null {
  const tooMany = (count: number, what: string, limit: number): string | null =>
    count > limit ? `A step of ${stepSeconds} s takes ${Math.ceil(count)} ${what}, and the limit is ${limit}` : null;
  // Nothing is coarser than the hours, so they are always served.
  const rows = tier === "hours" ? 0 : (series * steps * stepSeconds) / shapes[tier].rowSeconds;
  return (
    tooMany(steps, "points for each trace", limits.pointsPerSeries) ??
    tooMany(steps * traces, "points in all", limits.pointsPerAnswer) ??
    tooMany(rows, "stored rows", limits.rowsPerRead)
  );
}
