import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `probe` gives something truthy. The deadline only ends a stuck test. */
export async function until<T>(what: string, probe: () => T | Promise<T>, seconds = 60) {
  const deadline = performance.now() + seconds * 1000;
  let lastError: unknown;
  while (performance.now() < deadline) {
    try {
      const value = await probe();
      if (value) return value as Exclude<T, false | null | undefined>;
    } catch (error) {
      lastError = error;
    }
    await sleep(100);
  }
  throw new Error(`Waited ${seconds} s for ${what}`, { cause: lastError });
}
