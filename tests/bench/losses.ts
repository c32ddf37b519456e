import { minuteOf, SECONDS_PER_BLOCK } from "@warpwatch/model";
import { checksumOf, seriesKeyOf, type Total } from "../../packages/simulator/src/tally";
import { sum } from "../support/cost";
import { type LiveDisk, tableBytes } from "./disk";
import type { Figure } from "./figures";
import { addTo } from "./made";
import { peakMemoryOf } from "./memory";
import { counted } from "./report";
import type { Rig } from "./rig";
import { storedSeries } from "./stored";
import { sleepUntil } from "./window";

/** Hosts spread a minute's uploads over the next. */
const DELIVERY_SECONDS = 75;
const LAST_MINUTE = 2 ** 31 - 1;

const before = (totals: Map<number, Total>, end: number) => new Map([...totals].filter(([minute]) => minute < end));

export const valuesIn = (totals: Map<number, Total>, end = LAST_MINUTE) =>
  sum([...before(totals, end).values()].map(({ values }) => values));

export async function storedTotals(url: string): Promise<Map<number, Total>> {
  const totals = new Map<number, Total>();
  for await (const { hostName, gpuId, blocks } of storedSeries(url, 0, LAST_MINUTE)) {
    const key = seriesKeyOf(gpuId || hostName);
    for (const { minute, columns } of blocks) {
      const total = { values: 0, checksum: 0 };
      for (const { number, values } of columns) {
        for (let second = 0; second < SECONDS_PER_BLOCK; second++) {
          if (Number.isNaN(values[second])) continue;
          total.values++;
          total.checksum =
            (total.checksum + checksumOf(key, minute * SECONDS_PER_BLOCK + second, number, values[second])) | 0;
        }
      }
      addTo(totals, minute, total);
    }
  }
  return totals;
}

export function lossFigure(made: Map<number, Total>, stored: Map<number, Total>): Figure {
  const minutes = [...new Set([...made.keys(), ...stored.keys()])];
  const shortfalls = minutes.map((minute) => (made.get(minute)?.values ?? 0) - (stored.get(minute)?.values ?? 0));
  const lost = sum(shortfalls.filter((count) => count > 0));
  const differing = minutes.filter(
    (minute, at) => shortfalls[at] || made.get(minute)?.checksum !== stored.get(minute)?.checksum,
  );
  const when = differing.map((minute) => new Date(minute * 60_000).toISOString().slice(11, 16)).join(", ");
  const values = valuesIn(made);
  const checksums = differing.length > 0 ? `counts or checksums differ at ${when}` : "every minute's checksum agrees";
  return {
    measure: "Samples lost",
    measured: `${counted(lost)} of ${counted(values)} values in ${minutes.length} min; ${checksums}`,
    target: "0",
    met: values > 0 && differing.length === 0,
  };
}

/** Stops the hub, and holds every minute that was due, at least up to the time `through`, against the tally. */
export async function audit(
  rig: Rig,
  through: number,
): Promise<{ losses: Figure; disk: LiveDisk; peakMemory: number }> {
  const end = Math.max(minuteOf(through / 1000) + 1, minuteOf(Date.now() / 1000 - DELIVERY_SECONDS));
  await sleepUntil((end * SECONDS_PER_BLOCK + DELIVERY_SECONDS) * 1000);
  const peakMemory = peakMemoryOf(rig);
  await rig.hub().stop();
  await rig.simulator.stop();
  const stored = await storedTotals(rig.postgres.url);
  return {
    losses: lossFigure(before(rig.made().minutes, end), before(stored, end)),
    disk: { bytes: await tableBytes(rig.postgres.url), values: valuesIn(stored) },
    peakMemory,
  };
}
