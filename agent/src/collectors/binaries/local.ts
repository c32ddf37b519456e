import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { loadAddon } from "../../addon";
import { NvidiaCollector } from "../nvidia";
import { Observer } from "../observer";
import type { Observation } from "../sampler";
import { defaultRhythm } from "../timing";

const START_SECONDS = 10;
const POLL_MILLISECONDS = 100;

/** One look at this host's NVIDIA GPUs and driver, with no survey and so no child. */
export async function lookAtNvidia(root: string): Promise<Observation> {
  loadAddon();
  const now = (): number => performance.now() / 1000;
  const rhythm = { ...defaultRhythm, startSeconds: START_SECONDS };
  const nvidia = new NvidiaCollector({
    root,
    rhythm,
    machineKey: hostname(),
    knownGpus: [],
    knownDriver: {},
    releasedUntil: 0,
  });
  const observer = new Observer({ root, rhythm, now, collectors: [nvidia], surveys: [] });
  const deadline = now() + START_SECONDS + 2;
  let observation = await observer.observe();
  while (observer.isWaiting() && now() < deadline) {
    await sleep(POLL_MILLISECONDS);
    observation = await observer.observe();
  }
  observer.close();
  return observation;
}
