import type { Figure } from "./figures";
import { aside, counted } from "./report";
import type { Rig } from "./rig";
import { percentile } from "./statistics";

const MOST_MILLISECONDS = 100;
/** The newest samples may still be on their way. */
const IN_FLIGHT_MILLISECONDS = 3000;

/** From the simulator's taking each watched sample to its arrival. One that never came is infinitely late. */
function delaysOf(rig: Rig, from: number, to: number): number[] {
  const taken = rig.made().taken.filter(([, , at]) => at >= from && at < to - IN_FLIGHT_MILLISECONDS);
  return taken.map(([name, second, at]) => (rig.browsers.arrivals.get(`${name} ${second}`) ?? Infinity) - at);
}

function describe(delays: number[]): string {
  const came = delays.filter(Number.isFinite);
  const spread = `median ${percentile(delays, 0.5)}, longest ${percentile(came, 1)}`;
  return `${percentile(delays, 0.99)} ms (${spread}; ${counted(delays.length)} samples, ${delays.length - came.length} never came)`;
}

export function latencyFigures(rig: Rig, quiet: { from: number; to: number }, steadyFrom: number): Figure[] {
  const delays = delaysOf(rig, quiet.from, quiet.to);
  const { refreshes, hostCount } = rig.browsers;
  const turns = refreshes.filter(({ at }) => at >= quiet.from && at < quiet.to).length / hostCount;
  return [
    {
      measure: "Sample to browser at the 99th percentile, with no scraper or Chromium running",
      measured: describe(delays),
      target: `under ${MOST_MILLISECONDS} ms`,
      met: percentile(delays, 0.99) < MOST_MILLISECONDS,
    },
    aside("The same over the whole steady part", describe(delaysOf(rig, steadyFrom, quiet.to))),
    aside("The fleet page gets a host's cells", `every ${((quiet.to - quiet.from) / 1000 / turns).toFixed(1)} s`),
  ];
}
