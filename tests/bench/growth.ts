import { setTimeout as sleep } from "node:timers/promises";
import type { Figure } from "./figures";
import { peakMemoryOf } from "./memory";
import { GPUS_PER_HOST, type Options } from "./options";
import { aside, counted } from "./report";
import { startRig } from "./rig";
import { describeWindow, measureWindow, WARM_UP_SECONDS } from "./window";

const FOLD = 10;
/** Usage is sent every five minutes, so a window of five holds its true share. */
const MOST_MINUTES = 5;

/** Runs a tenth of the fleet on a hub and database of its own, and holds the whole fleet's cost against it. */
export async function measureGrowth(options: Options, whole: { cores: number; peak: number }): Promise<Figure[]> {
  const hosts = Math.ceil(options.hosts / FOLD);
  const rig = await startRig({ hosts, pages: options.pages });
  try {
    await sleep(WARM_UP_SECONDS * 1000);
    const window = await measureWindow(rig, Math.min(MOST_MINUTES, options.minutes));
    const peak = peakMemoryOf(rig);
    const [few, many] = [hosts, options.hosts].map((count) => counted(count * GPUS_PER_HOST));
    const grown = (what: string, ratio: number): Figure => ({
      measure: `From ${few} to ${many} GPUs, ${what}`,
      measured: `${ratio.toFixed(1)}x`,
      target: `at most ${FOLD}x`,
      met: ratio <= FOLD,
    });
    return [
      aside(`Hub and Postgres at ${few} GPUs`, `${describeWindow(window)}; the hub's peak ${counted(peak)} MiB`),
      grown("CPU of hub and Postgres", whole.cores / window.ours),
      grown("the hub's peak memory", whole.peak / peak),
    ];
  } finally {
    await rig.stop();
  }
}
