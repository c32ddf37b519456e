import pLimit from "p-limit";

/** Each waits a turn of a busy event loop for every query. Many more would keep pages waiting for the database. */
const AT_ONCE = 32;
const CROWD = { hosts: 100, hostsPerSecond: 40, longestSeconds: 20 };

/** While many hosts have yet to return, being live comes before backlogs, which are then spread out. */
export function backlogDelayFor(absentHosts: number): number | undefined {
  if (absentHosts < CROWD.hosts) return undefined;
  return Math.round(Math.min(CROWD.longestSeconds, absentHosts / CROWD.hostsPerSecond) * (1 + 1.5 * Math.random()));
}

/** Takes agents' handshakes a few at a time, in order of arrival. One agent never holds more than one place. */
export class Admissions {
  private readonly limit = pLimit(AT_ONCE);
  private readonly lastBySecret = new Map<string, Promise<unknown>>();

  async inTurn<Result>(secret: string, admit: () => Promise<Result>): Promise<Result> {
    const join = (): Promise<Result> => this.limit(admit);
    const turn = this.lastBySecret.get(secret)?.then(join, join) ?? join();
    this.lastBySecret.set(secret, turn);
    try {
      return await turn;
    } finally {
      if (this.lastBySecret.get(secret) === turn) this.lastBySecret.delete(secret);
    }
  }
}
