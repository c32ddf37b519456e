import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Observation, SamplerOptions } from "@warpwatch/agent/collectors";
import { factsSchema, limits, statusSchema } from "@warpwatch/model";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { type Machine, type Symbols, standIn } from "../stand-in";
import { type Running, repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { until } from "../support/wait";
import { plant, type Tree } from "./tree";

let script: string | undefined;

export function samplerScript(): string {
  if (script) return script;
  const folder = plant(scratchFolder(), {
    "host.cjs": `-> ${join(repositoryRoot, "apps/cli/dist/host.cjs")}`,
    "warpwatch.node": `-> ${join(repositoryRoot, "agent/native/build/warpwatch.node")}`,
  });
  script = join(folder, "sampler.cjs");
  const entry = join(repositoryRoot, "tests/driver/sampler-process.ts");
  buildSync({ entryPoints: [entry], outfile: script, bundle: true, platform: "node" });
  return script;
}

interface Answer extends Observation {
  isSame: { facts: boolean; status: boolean };
  needsNewProcess: boolean;
  isStuck: boolean;
  isSurveying: boolean;
}

/** Checks what every observation must satisfy, and joins each GPU's three records. */
export function viewOf(answer: Answer) {
  const { facts, status, sample } = answer;
  expect(factsSchema.parse(facts)).toEqual(facts);
  expect(statusSchema.parse(status)).toEqual(status);
  expect(status.gpus.map(({ id }) => id)).toEqual(facts.gpus.map(({ id }) => id));
  expect(sample.gpus).toHaveLength(facts.gpus.length);
  expect(Buffer.byteLength(JSON.stringify({ facts, status }))).toBeLessThan(limits.messageBytes);
  const gpus = facts.gpus.map((gpu, position) => ({
    ...gpu,
    ...status.gpus[position],
    metrics: sample.gpus[position],
  }));
  for (const { state, metrics } of gpus) if (state !== "ok") expect(metrics).toBeNull();
  return { ...answer, gpus, gpu: gpus[0], source: status.sources[0], states: gpus.map(({ state }) => state).join() };
}

export type View = ReturnType<typeof viewOf>;

export interface WatchOptions extends Partial<SamplerOptions>, Symbols {
  /** What the root holds, unless `root` is given. */
  tree?: Tree;
  env?: Record<string, string>;
  /** A folder of more libraries. */
  libraries?: string;
}

/** Ways to wait, for anything that observes once for each step. */
export function waitsFor(step: (seconds: number) => Promise<View>) {
  /** Steps until the condition holds. On a loaded machine any one second may be missed. */
  const when = (holds: (view: View) => unknown, seconds = 1): Promise<View> =>
    until(`${holds}`, () => step(seconds).then((view) => Boolean(holds(view)) && view), 30);

  const sampled = () => when(({ gpus }) => gpus.length > 0 && gpus.every(({ metrics }) => metrics));
  /** The answer after the one that says so, which is sure to hold the findings. */
  const surveyed = () => when(({ isSurveying }) => !isSurveying).then(() => step(1));
  return { when, sampled, surveyed };
}

/** Drives a process that runs sampler-process.ts. */
export function stepsOf(running: Running) {
  const lines = createInterface({ input: running.child.stdout })[Symbol.asyncIterator]();

  async function step(seconds = 1): Promise<View> {
    running.child.stdin.write(`${seconds}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(`The sampler ended: ${running.stderr}`);
    return viewOf(JSON.parse(value));
  }
  return { step, ...waitsFor(step) };
}

/** The real sampler and addon in a process of their own, on a clock that the test moves. */
export function watch(machine: Machine, { omit, only, tree = {}, libraries, env, ...options }: WatchOptions = {}) {
  const driver = standIn(machine, { omit, only });
  const root = options.root ?? plant(scratchFolder(), tree);
  const settings = JSON.stringify({ machineKey: "a-machine", ...options, root });
  const LD_LIBRARY_PATH = [driver.env.LD_LIBRARY_PATH, libraries].filter(Boolean).join(":");
  const running = startProcess(process.execPath, [samplerScript(), settings], {
    ...driver.env,
    LD_LIBRARY_PATH,
    ...env,
  });
  return { driver, root, running, ...stepsOf(running) };
}
