import { knownVerdicts } from "@warpwatch/model";

/** What is added up wherever usage is kept. */
export interface Figures {
  gpuSeconds: number;
  meteredSeconds: number;
  joules: number;
  /** In the order of the verdicts' flags. What it lacks of `gpuSeconds` had no verdict. */
  verdictSeconds: number[];
  /** Of the starved seconds, the time in which nothing ran. */
  waitingSeconds: number;
}

export const HOUR = 3600;
export const DAY = 86_400;

export const FIGURES = "gpu_seconds, metered_seconds, joules, verdict_seconds, waiting_seconds";

const eachVerdict = (term: (place: number) => string): string =>
  `ARRAY[${knownVerdicts.map((_, place) => term(place + 1)).join(", ")}]`;

/** Aggregates the figures under their own names, each row counting by `weight`. */
export function summedFigures(weight = "1"): string {
  const sum = (column: string): string => `coalesce(sum(${column} * ${weight}), 0)`;
  const verdicts = eachVerdict((place) => sum(`verdict_seconds[${place}]`));
  return `${sum("gpu_seconds")} AS gpu_seconds, ${sum("metered_seconds")} AS metered_seconds,
    ${sum("joules")} AS joules, ${verdicts} AS verdict_seconds, ${sum("waiting_seconds")} AS waiting_seconds`;
}

/** For an upsert into a table called `old`. */
export const ADD_FIGURES = `gpu_seconds = old.gpu_seconds + excluded.gpu_seconds,
  metered_seconds = old.metered_seconds + excluded.metered_seconds, joules = old.joules + excluded.joules,
  waiting_seconds = old.waiting_seconds + excluded.waiting_seconds,
  verdict_seconds = ${eachVerdict((place) => `coalesce(old.verdict_seconds[${place}], 0) + excluded.verdict_seconds[${place}]`)}`;

// JSON is parsed natively, and PostgreSQL's array syntax is not.
export const FIGURES_AS_FIELDS = `gpu_seconds AS "gpuSeconds", metered_seconds AS "meteredSeconds", joules,
  to_json(verdict_seconds) AS "verdictSeconds", waiting_seconds AS "waitingSeconds"`;
