import { speedChangePercent } from "@warpwatch/checks";
import { medianOf, type RunComparison, type RunResult } from "@warpwatch/model";

const GPU_ROWS = 200;

type Pages = AsyncIterable<RunResult[]> | Iterable<RunResult[]>;
type Figure = RunComparison["figures"][number];
type About = Pick<Figure, "probe" | "name" | "unit" | "better">;

/** One measurement, over one run's results of one model. */
interface Gathered {
  about: About;
  model: string | null;
  values: number[];
  /** By GPU and work. */
  gpus: Map<string, { gpuId: string; gpuIndex: number | null; hostName: string; value: number }>;
  backends: Set<string>;
  workloads: Set<string | null>;
  driverVersions: Set<string | null>;
}

interface Side {
  /** By measurement, with one for each model. */
  figures: Map<string, Gathered[]>;
  sharedCount: number;
}

function gatherResult({ figures }: Side, result: RunResult): void {
  const { probe, backend, workload, gpuId, gpuIndex, hostName, deviceName: model } = result;
  for (const { name, unit, better, value } of result.measurements) {
    const key = JSON.stringify([probe, name, unit]);
    const models = figures.get(key) ?? [];
    figures.set(key, models);
    let figure = models.find((other) => other.model === model);
    if (!figure) {
      const sets = { backends: new Set<string>(), workloads: new Set<string>(), driverVersions: new Set<string>() };
      figure = { about: { probe, name, unit, better }, model, values: [], gpus: new Map(), ...sets };
      models.push(figure);
    }
    figure.values.push(value);
    figure.backends.add(backend);
    figure.workloads.add(workload);
    figure.driverVersions.add(result.conditions?.driverVersion ?? null);
    if (gpuId && better) {
      figure.gpus.set(JSON.stringify([gpuId, backend, workload]), { gpuId, gpuIndex, hostName, value });
    }
  }
}

async function gather(pages: Pages): Promise<Side> {
  const side: Side = { figures: new Map(), sharedCount: 0 };
  for await (const page of pages) {
    for (const result of page.filter(({ state }) => state === "passed")) {
      if (result.shared) side.sharedCount++;
      else gatherResult(side, result);
    }
  }
  return side;
}

/** Each model with itself. Where each run had only one, those two are what was to be compared. */
function pairsOf(before: Gathered[] = [], after: Gathered[] = []): [Gathered | undefined, Gathered | undefined][] {
  if (before.length === 1 && after.length === 1) return [[before[0], after[0]]];
  const models = new Set([...before, ...after].map(({ model }) => model));
  return [...models].map((wanted) => {
    const isIt = ({ model }: Gathered): boolean => model === wanted;
    return [before.find(isIt), after.find(isIt)];
  });
}

const listed = (texts: Set<string | null>): string[] => [...texts].filter((text) => text !== null).sort();

function viewOf(figure: Gathered | undefined): Figure["first"] {
  if (!figure) return null;
  return {
    median: medianOf(figure.values),
    count: figure.values.length,
    model: figure.model,
    backends: listed(figure.backends),
    workloads: listed(figure.workloads),
    driverVersions: listed(figure.driverVersions),
  };
}

function figureOf(about: About, first: Figure["first"], second: Figure["second"]): Figure {
  const { better } = about;
  // A time for other work says nothing of speed, as a rate still does.
  const isLike = better === "higher" || (better === "lower" && String(first?.workloads) === String(second?.workloads));
  const changePercent =
    isLike && first?.median && second ? speedChangePercent(first.median, second.median, better) : null;
  return { ...about, first, second, changePercent };
}

function changesOf(before: Gathered, { about, gpus }: Gathered): RunComparison["gpus"] {
  return [...gpus].flatMap(([key, { value: second, ...gpu }]) => {
    const first = before.gpus.get(key)?.value;
    if (!first) return [];
    return { ...about, ...gpu, first, second, changePercent: speedChangePercent(first, second, about.better) };
  });
}

export async function compareRuns(firstRun: Pages, secondRun: Pages): Promise<RunComparison> {
  const [before, after] = [await gather(firstRun), await gather(secondRun)];
  const keys = new Set([...before.figures.keys(), ...after.figures.keys()]);
  const pairs = [...keys].flatMap((key) => pairsOf(before.figures.get(key), after.figures.get(key)));
  const gpus = pairs
    .flatMap(([first, second]) => (first && second ? changesOf(first, second) : []))
    .sort((a, b) => Math.abs(b.changePercent) - Math.abs(a.changePercent));
  return {
    figures: pairs.flatMap(([first, second]) => {
      const about = (first ?? second)?.about;
      return about ? figureOf(about, viewOf(first), viewOf(second)) : [];
    }),
    gpus: gpus.slice(0, GPU_ROWS),
    gpusLeftOut: Math.max(0, gpus.length - GPU_ROWS),
    sharedLeftOut: before.sharedCount + after.sharedCount,
  };
}
