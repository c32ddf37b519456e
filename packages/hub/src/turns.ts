import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MILLISECONDS = 5;

/** Runs `work` one at a time. A call resolves after a run that began later than it, and callers that wait share one. */
export function inSharedTurns(work: () => Promise<void>): () => Promise<void> {
  let latest: Promise<void> = Promise.resolve();
  let waiting: Promise<void> | null = null;
  const begin = (): Promise<void> => {
    waiting = null;
    return work();
  };
  return () => {
    waiting ??= latest.then(begin, begin);
    latest = waiting;
    return waiting;
  };
}

/** Lets the hub read its sockets every few milliseconds. Items that it has not reached in `mostMilliseconds` are left. */
export async function inSlices<Item>(
  items: readonly Item[],
  work: (item: Item) => void,
  mostMilliseconds = Number.POSITIVE_INFINITY,
): Promise<void> {
  const began = performance.now();
  let sliceEnd = began + SLICE_MILLISECONDS;
  for (const item of items) {
    work(item);
    if (performance.now() < sliceEnd) continue;
    if (performance.now() - began > mostMilliseconds) return;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MILLISECONDS;
  }
}
