import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import type { Log } from "../log";

const RETRY_MS = 3000;

interface Stoppable {
  services: { store: Store };
  stop(): Promise<void>;
}

export interface Lives<Life> {
  latest: Life;
  /** False from a restore until the next life has begun. */
  isUp: boolean;
  stop(): Promise<void>;
}

/** Begins a life, and another whenever its database has been replaced, so that nothing in memory outlasts a restore. */
export async function followRestores<Life extends Stoppable>(
  log: Log,
  begin: () => Promise<Life>,
): Promise<Lives<Life>> {
  const stopping = new AbortController();
  const stopped = once(stopping.signal, "abort");
  const lives: Lives<Life> = {
    latest: await begin(),
    isUp: true,
    stop() {
      stopping.abort();
      return following;
    },
  };

  async function beginAgain(): Promise<void> {
    let said = "";
    while (!lives.isUp && !stopping.signal.aborted) {
      try {
        lives.latest = await begin();
        lives.isUp = true;
        log.info("The hub is running on the restored database");
      } catch (error) {
        const cause = messageOf(error);
        if (cause !== said) log.error({ cause }, "could not open the restored database; will keep trying");
        said = cause;
        await Promise.race([stopped, sleep(RETRY_MS, undefined, { ref: false })]);
      }
    }
  }

  async function follow(): Promise<void> {
    while (lives.isUp) {
      await Promise.race([stopped, lives.latest.services.store.replaced]);
      lives.isUp = false;
      if (!stopping.signal.aborted) log.warn("The database was replaced, so the hub is starting afresh");
      await lives.latest.stop();
      await beginAgain();
    }
  }

  const following = follow();
  return lives;
}
