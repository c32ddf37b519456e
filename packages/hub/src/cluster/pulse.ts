import { gpuMetrics, hostMetrics, type Layout, layoutOf, verdictSchema } from "@warpwatch/model";
import { z } from "zod";
import { frameReader } from "../fleet/frame-reader";
import type { Summary } from "../fleet/summary";
import type { Damped } from "../load/damping";

/** The part of a summary that changes each second. */
export type Pulse = Pick<Summary, "sample" | "lastSeenAt" | "loads">;

const VERSION = 1;
/** Whole numbers are shorter than fractions, and quicker to print. */
const LOAD_UNITS = 100_000;

const pulseSchema = z.tuple([
  z.literal(VERSION),
  z.string(),
  z.number().nullable(),
  z.array(z.string()),
  z.unknown(),
  z.array(z.tuple([z.int(), verdictSchema, z.array(z.number()), z.array(z.number())]).nullable()),
]);

const spell = (layout: Layout): string =>
  layout.map(({ number, scale }) => `${number}:${scale.base}^${scale.exponent}`).join(",");

const unspell = (text = ""): Layout =>
  [...text.matchAll(/(\d+):(2|10)\^(-?\d+)/g)].map(([, number, base, exponent]) => ({
    number: Number(number),
    scale: { base: base === "2" ? 2 : 10, exponent: Number(exponent) },
  }));

/** Each pulse names its columns, since hubs of two releases run side by side during an upgrade. */
const OUR_LAYOUTS = `${spell(layoutOf(hostMetrics))} ${spell(layoutOf(gpuMetrics))}`;

const readers = new Map<string, ReturnType<typeof frameReader>>();

function readerOf(layouts: string): ReturnType<typeof frameReader> {
  const known = readers.get(layouts);
  if (known) return known;
  const [host, gpu] = layouts.split(" ");
  const reader = frameReader({ host: unspell(host), gpu: unspell(gpu) });
  readers.set(layouts, reader);
  return reader;
}

const toUnits = (shares: number[]): number[] => shares.map((share) => Math.round(share * LOAD_UNITS));
const fromUnits = (units: number[]): number[] => units.map((count) => count / LOAD_UNITS);

/** `[version, layouts, last seen, GPU ids, an agent's frame, loads]`, with rows and loads in the order of the ids. */
export function encodePulse({ sample, lastSeenAt, loads }: Pulse): string {
  const ids = [...new Set([...(sample?.gpus.keys() ?? []), ...loads.keys()])];
  const frame = sample && [sample.second, 0, sample.host, ids.map((id) => sample.gpus.get(id) ?? null)];
  const packed = ids.map((id) => {
    const load = loads.get(id);
    return load ? [load.second, load.verdict, toUnits(load.means), toUnits(load.weights)] : null;
  });
  return JSON.stringify([VERSION, OUR_LAYOUTS, lastSeenAt, ids, frame, packed]);
}

/** Null for one that this release cannot read. */
export function decodePulse(text: string): Pulse | null {
  const data = parseText(pulseSchema, text);
  if (!data) return null;
  const [, layouts, lastSeenAt, ids, given, packed] = data;
  const frame = readerOf(layouts)(given);
  const sample: Pulse["sample"] = frame && { second: frame.second, host: frame.host, gpus: new Map() };
  const loads = new Map<string, Damped>();
  ids.forEach((id, index) => {
    const [row, load] = [frame?.gpus[index], packed[index]];
    if (row) sample?.gpus.set(id, row);
    if (!load) return;
    const [second, verdict, means, weights] = load;
    loads.set(id, { second, verdict, means: fromUnits(means), weights: fromUnits(weights) });
  });
  return { sample, lastSeenAt, loads };
}

export function parseText<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
