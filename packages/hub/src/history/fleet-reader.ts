import { minuteOf } from "@warpwatch/model";
import {
  addFleetRow,
  FLEET_SERIES,
  type FleetRow,
  FleetSum,
  hourStart,
  type Rows,
  type Span,
  type Tallies,
  type Tier,
} from "@warpwatch/store";
import { wallSecond } from "./retention";
import { blocksOf, type Source } from "./series-reader";
import { settledMinute } from "./upkeep";

/** Up to this many GPUs, the last minutes are added up as they are asked for. A larger fleet waits for its rollup. */
export const SMALL_FLEET_GPUS = 64;

/** The minutes that the fleet's rollup may not have reached. The first of them is complete. */
export const recentMinutes = (): Span => ({ from: settledMinute() - 1, to: minuteOf(wallSecond()) + 1 });

/** Adds the fleet's readings to `tallies`; those of `recent.span` are worked out from the GPUs' own samples. */
export async function readFleet(
  rows: Rows,
  recent: { span: Span; sources: Source[] } | null,
  tier: Tier,
  span: Span,
  tallies: Tallies,
): Promise<void> {
  const storedTo = Math.min(span.to, recent?.span.from ?? span.to);
  const hoursTo = tier === "hours" ? Math.max(span.from, hourStart(storedTo)) : span.from;
  await rows.addHours(FLEET_SERIES, { from: span.from, to: hoursTo }, tallies);
  await rows.addFleetMinutes({ from: hoursTo, to: storedTo }, tallies);
  if (!recent || storedTo === span.to) return;
  for (const row of await sumRecent(rows, recent.sources, recent.span)) addFleetRow(tallies, row);
}

async function sumRecent(rows: Rows, sources: Source[], span: Span): Promise<FleetRow[]> {
  const sums = Array.from({ length: span.to - span.from }, (_, index) => new FleetSum(span.from + index));
  for (const source of sources) {
    for await (const block of blocksOf(rows, source, span)) sums[block.minute - span.from]?.add(block);
  }
  // A minute that some GPUs have yet to report would draw a dip in every sum, so it waits until it is settled.
  let expected = 0;
  return sums
    .map((sum) => sum.row())
    .filter(({ gpus }) => {
      const reported = Math.max(0, ...gpus);
      expected = Math.max(expected, reported);
      return reported === expected;
    });
}
