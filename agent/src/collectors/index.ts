import { loadAddon } from "../addon";
import { NvidiaCollector } from "./nvidia";
import { Observer } from "./observer";
import type { HostSampler, SamplerOptions } from "./sampler";
import { defaultRhythm } from "./timing";

export { hardwareIds } from "./hardware";
export type { HostSampler, Observation, Sample, Sampler, SamplerOptions } from "./sampler";

/** Throws a UserError when the addon is missing. No driver is touched before the first observation. */
export function openSampler(options: SamplerOptions): HostSampler {
  loadAddon();
  const { root, machineKey, knownGpus = [], releaseSeconds = 0, now = () => performance.now() / 1000 } = options;
  const rhythm = { ...defaultRhythm, ...options.rhythm };
  const releasedUntil = now() + releaseSeconds;
  const collectors = [new NvidiaCollector({ root, machineKey, knownGpus, releasedUntil, rhythm })];
  return new Observer({ root, rhythm, now, collectors, surveys: [] });
}
