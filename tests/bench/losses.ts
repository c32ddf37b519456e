import { minuteOf, SECONDS_PER_BLOCK } from "@warpwatch/model";
import { checksumOf, seriesKeyOf, type Total } from "../../packages/simulator/src/tally";
import { sum } from "../support/cost";
import type { Figure } from "./figures";
import { addTo } from "./made";
import { counted } from "./report";
import type { Rig } from "./rig";
import { storedSeries } from "./stored";
import { sleepUntil } from "./window";

/** Hosts spread a minute's uploads over the next. */
const DELIVERY_SECONDS = 75;

export async function storedTotals(url: string, from: number, to: number): Promise<Map<number, Total>> {
  const totals = new Map<number, Total>();
  for await (const { hostName, gpuId, blocks } of storedSeries(url, from, to)) {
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
  const values = sum([...made.values()].map((total) => total.values));
  const checksums = differing.length > 0 ? `counts or checksums differ at ${when}` : "every minute's checksum agrees";
  return {
    measure: "Samples lost",
    measured: `${counted(lost)} of ${counted(values)} values in ${minutes.length} min; ${checksums}`,
    target: "0",
    met: values > 0 && differing.length === 0,
  };
}

/** Holds every minute that is due by now, and at least that of the time `through`, against the simulator's tally. */
export async function measureLosses(rig: Rig, through: number): Promise<Figure> {
  const end = Math.max(minuteOf(through / 1000) + 1, minuteOf(Date.now() / 1000 - DELIVERY_SECONDS));
  await sleepUntil((end * SECONDS_PER_BLOCK + DELIVERY_SECONDS) * 1000);
  const made = new Map([...rig.made().minutes].filter(([minute]) => minute < end));
  return lossFigure(made, await storedTotals(rig.postgres.url, 0, end));
}
