import pLimit from "p-limit";
import type { FleetHost } from "./fleet";

/** Each waits a turn of a busy event loop for every query. Many more would keep pages waiting for the database. */
const AT_ONCE = 32;
const CROWD = { hosts: 100, hostsPerSecond: 40, longestSeconds: 20 };

/** When a host was last seen is stored only once a minute. */
const TOGETHER_MS = 180_000;

/** While many hosts that left with this one have yet to return, being live comes first, and backlogs are spread out. */
export function backlogDelayFor(returning: FleetHost, hosts: readonly FleetHost[]): number | undefined {
  const leftAt = returning.summary.lastSeenAt;
  if (leftAt === null) return undefined;
  const absentHosts = hosts.filter(
    ({ online, summary }) => !online && Math.abs((summary.lastSeenAt ?? 0) - leftAt) < TOGETHER_MS,
  ).length;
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
