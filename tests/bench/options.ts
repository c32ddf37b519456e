import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "../../apps/cli/src/flags";
import { chromiumOptions } from "../support/chromium";
import { hasPostgres } from "../support/postgres";
import { repositoryRoot } from "../support/processes";
import { findProgram } from "../support/programs";

export const GPUS_PER_HOST = 8;

const STAGES = ["steady", "prometheus", "victoria", "page", "outage", "growth", "disk", "history"] as const;
export type Stage = (typeof STAGES)[number];

const PROGRAMS: Partial<Record<Stage, string[]>> = {
  prometheus: ["prometheus"],
  victoria: ["victoria-metrics"],
  disk: ["promtool", "victoria-metrics"],
};

export interface Options {
  hosts: number;
  minutes: number;
  outageMinutes: number;
  stages: Stage[];
  pages: boolean;
  hubNodeFlags: string[];
  simulatorNodeFlags: string[];
  keepHistory?: string;
  json: string;
}

function parseStages(text: string): Stage[] {
  return text.split(",").map((name) => {
    const stage = STAGES.find((known) => known === name);
    if (!stage) throw new InvalidArgumentError(`The stages are ${STAGES.join(", ")}.`);
    return stage;
  });
}

const words = (text: string) => text.split(" ").filter(Boolean);

const command = new Command("npm run bench --")
  .option("--hosts <count>", `hosts of ${GPUS_PER_HOST} GPUs`, wholeNumber(1, 20_000), 1250)
  .option(
    "--minutes <count>",
    "the steady part's length, which grows if its stages need more",
    wholeNumber(1, 1440),
    30,
  )
  .option("--outage-minutes <count>", "how long the hub is stopped", wholeNumber(2, 120), 10)
  .option("--stages <names>", "with commas; all but disk and history bring steady along", parseStages, [...STAGES])
  .option("--no-pages", "run the hub without its pages")
  .option("--hub-node-flags <flags>", "such as --cpu-prof", words, [])
  .option("--simulator-node-flags <flags>", "the same for the simulator", words, [])
  .option("--keep-history <dir>", "keep the history stage's database here between runs")
  .option("--json <file>", "where the figures are saved", join(repositoryRoot, ".cache/bench.json"));

/** A missing program is better known now than in half an hour. */
export function readOptions(): Options {
  const options = command.parse().opts<Options>();
  const missing = new Set(
    options.stages.flatMap((stage) => PROGRAMS[stage] ?? []).filter((name) => !findProgram(name)),
  );
  if (!hasPostgres) missing.add("postgres");
  if (missing.size > 0)
    command.error(`Not installed: ${[...missing].join(", ")}. Install them, or choose other --stages.`);
  if (options.stages.includes("page") && options.pages) chromiumOptions();
  return options;
}
