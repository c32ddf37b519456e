import { DrmCollector } from "../../agent/src/collectors/drm";
import { Observer } from "../../agent/src/collectors/observer";
import { defaultRhythm } from "../../agent/src/collectors/timing";
import { plant, type Tree } from "../driver/tree";
import { viewOf, waitsFor } from "../driver/watch";
import { cleanUp, scratchFolder } from "../support/processes";

const observers: Observer[] = [];

/** The real collector and addon over a tree, on a clock that the test moves. */
export function watchTree(tree: Tree, { root = scratchFolder(), knownGpus = [] as object[], machineKey = "a" } = {}) {
  plant(root, tree);
  let now = 0;
  const collectors = [new DrmCollector({ root, machineKey, knownGpus, rhythm: defaultRhythm })];
  const observer = new Observer({ root, rhythm: defaultRhythm, now: () => now, collectors, surveys: [] });
  observers.push(observer);

  async function step(seconds = 1, changes: Tree = {}) {
    plant(root, changes);
    now += seconds;
    return viewOf(await observer.observe());
  }
  return { root, observer, step, ...waitsFor(step) };
}

export async function closeAll(): Promise<void> {
  for (const observer of observers.splice(0)) observer.close();
  await cleanUp();
}
