import { messageOf } from "@warpwatch/model";
import type { Log } from "./log";

export type OnStop = (step: () => unknown) => void;

/** Starts something in steps. Its `stop` undoes them, last first, and so does a failure on the way. */
export async function withUndo<Started>(
  log: Log,
  start: (onStop: OnStop) => Promise<Started>,
): Promise<Started & { stop(): Promise<void> }> {
  const undo: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) {
      try {
        await step();
      } catch (error) {
        log.warn({ cause: messageOf(error) }, "could not stop cleanly");
      }
    }
  };
  try {
    return { ...(await start((step) => undo.push(step))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
