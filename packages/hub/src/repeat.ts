import { messageOf } from "@warpwatch/model";
import type { Log } from "./log";

export interface Repeating {
  /** Resolves once a run in progress has ended. */
  stop(): Promise<void>;
}

/** Runs `work` again `seconds` after each run ends. A failure is logged once, not on every repeat. */
export function repeat(what: string, seconds: number, log: Log, work: () => Promise<void>): Repeating {
  let running: Promise<void> = Promise.resolve();
  let failing = false;
  let stopped = false;
  const run = async (): Promise<void> => {
    try {
      await work();
      failing = false;
    } catch (error) {
      if (!failing) log.warn({ cause: messageOf(error) }, `could not ${what}; will keep trying`);
      failing = true;
    }
    if (!stopped) timer.refresh();
  };
  const timer = setTimeout(() => {
    running = run();
  }, seconds * 1000);
  return {
    stop() {
      stopped = true;
      clearTimeout(timer);
      return running;
    },
  };
}
