import pLimit from "p-limit";
import { HttpProblem } from "../http/problem";

/** Each uses at most two of the pool's ten connections, so the rest stay free for ingest. */
export const READS_AT_ONCE = 3;
export const READS_WAITING = 200;
const WAIT_SECONDS = 5;

const tooBusy = (): HttpProblem =>
  new HttpProblem(503, `The hub reads ${READS_AT_ONCE} charts or reports at a time, and too many are waiting.`, {
    headers: { "retry-after": `${WAIT_SECONDS}` },
  });

/** Lets long reads of the database run a few at a time, in order of arrival. The rest wait briefly, or are refused. */
export class ReadGate {
  private readonly limit = pLimit(READS_AT_ONCE);

  pass<Result>(read: () => Promise<Result>): Promise<Result> {
    if (this.limit.pendingCount >= READS_WAITING) return Promise.reject(tooBusy());
    return new Promise((resolve, reject) => {
      let isRefused = false;
      const timer = setTimeout(() => {
        isRefused = true;
        reject(tooBusy());
      }, WAIT_SECONDS * 1000);
      this.limit(async () => {
        clearTimeout(timer);
        if (!isRefused) resolve(await read());
      }).catch(reject);
    });
  }
}
