import { type Block, type ColumnRoom, mergeBlocks, SECONDS_PER_BLOCK } from "@warpwatch/model";
import {
  collect,
  type Grid,
  hourAt,
  hourStart,
  type Rows,
  type Span,
  summariseHour,
  type Tallies,
  type Tally,
  type Tier,
} from "@warpwatch/store";

/** Where one series' samples are. */
export interface Source {
  /** Null until the series' first block is stored. */
  seriesId: number | null;
  live: Block[];
}

interface Target {
  tallies: Tallies;
  /** Memory to decode blocks in, which no other read is using. */
  room: ColumnRoom;
  /** Claims a minute for the series being read. False when another series has it. A lone series needs none. */
  owns?: (minute: number) => boolean;
}

export function spanOf({ from, stepSeconds, steps }: Grid): Span {
  return { from: Math.max(0, Math.floor(from / 60)), to: Math.ceil((from + steps * stepSeconds) / 60) };
}

/**
 * Adds the samples of one GPU's or host's series to `tallies`. Where several have the same second, minute or hour,
 * by the tier, the first counts, so that a host cannot colour a GPU's history by claiming its id.
 */
export async function readSources(
  rows: Rows,
  sources: Source[],
  tier: Tier,
  span: Span,
  target: Omit<Target, "owns">,
): Promise<void> {
  if (tier === "seconds") return readSeconds(rows, sources, span, target);
  const owners = new Map<number, Source>();
  for (const source of sources) {
    const owns = (minute: number): boolean => {
      const slot = tier === "hours" ? hourStart(minute) : minute;
      if (!owners.has(slot)) owners.set(slot, source);
      return owners.get(slot) === source;
    };
    await readSummaries(rows, source, tier, span, { ...target, owns: sources.length > 1 ? owns : undefined });
  }
}

async function readSeconds(rows: Rows, sources: Source[], span: Span, { tallies, room }: Target): Promise<void> {
  const takenByMinute = new Map<number, Set<number>>();
  for (const source of sources) {
    for await (const { minute, columns } of blocksOf(rows, source, span, room)) {
      const taken = takenByMinute.get(minute);
      for (const { number, scale, values } of columns) {
        const free = taken ? values.map((value, second) => (taken.has(second) ? Number.NaN : value)) : values;
        tallies.get(number)?.addColumn(minute, { number, scale, values: free });
      }
      if (source !== sources.at(-1)) takenByMinute.set(minute, new Set([...(taken ?? []), ...knownSeconds(columns)]));
      room.clear();
    }
  }
}

const knownSeconds = (columns: Block["columns"]): number[] =>
  [...Array(SECONDS_PER_BLOCK).keys()].filter((second) => columns.some(({ values }) => !Number.isNaN(values[second])));

/** Reads the tier where it is up to date, and otherwise sums up the seconds as a rollup would. */
async function readSummaries(
  rows: Rows,
  source: Source,
  tier: Tier,
  span: Span,
  { tallies, room, owns }: Target,
): Promise<void> {
  const { seriesId, live } = source;
  const hours = { from: hourStart(span.from), to: span.to };
  const wanted = (number: number): boolean => tallies.has(number);
  const addAll = (summaries: Tally[]): void => {
    for (const summary of summaries) {
      tallies.get(summary.number)?.addSteps(summary, owns && ((step) => owns(summary.secondAt(step) / 60)));
    }
  };

  // Marks are read before summaries, so an hour that is rolled up meanwhile is counted once.
  const stale = seriesId === null ? [] : await collect(rows.staleHours(seriesId, hours));
  const unfinished = new Set([...stale, ...live].map(({ minute }) => hourStart(minute)));
  for (const hour of unfinished) {
    room.clear();
    const [earlier] = seriesId === null ? [] : await collect(rows.packs(seriesId, hourAt(hour), wanted));
    const blocks = (await collect(blocksOf(rows, source, hourAt(hour), room))).map(({ minute, columns }) => ({
      minute,
      columns: columns.filter(({ number }) => wanted(number)),
    }));
    addAll(summariseHour(hour, blocks, earlier?.tallies ?? []));
  }

  if (seriesId === null) return;
  if (tier === "hours") {
    await rows.addHours(seriesId, hours, tallies, (minute) => !unfinished.has(minute) && (owns?.(minute) ?? true));
  } else {
    for await (const pack of rows.packs(seriesId, hours, wanted)) {
      if (!unfinished.has(pack.minute)) addAll(pack.tallies);
    }
  }
}

/** One block for each minute of the span that has any: what is stored, filled in from the live window. */
export async function* blocksOf(
  rows: Rows,
  { seriesId, live }: Source,
  span: Span,
  room?: ColumnRoom,
): AsyncGenerator<Block> {
  const unstored = new Map<number, Block>();
  const withLive = (block: Block): Block => {
    const seen = unstored.get(block.minute);
    unstored.delete(block.minute);
    return seen ? mergeBlocks(block, seen) : block;
  };
  for (const block of live) {
    if (block.minute >= span.from && block.minute < span.to) unstored.set(block.minute, withLive(block));
  }
  if (seriesId !== null) for await (const block of rows.blocks(seriesId, span, room)) yield withLive(block);
  yield* unstored.values();
}
