import type { FleetHost } from "./fleet";

const CROWD_HOSTS = 100;
const HOSTS_PER_SECOND = 40;
/** The last of a crowd have timed out once, and are back within this. */
const STRAGGLE_SECONDS = 10;
/** With the jitter, under the minute that agents will wait. */
const LONGEST_SECONDS = 24;
/** When a host was last seen is stored only once a minute. */
const TOGETHER_MS = 180_000;

/** While many hosts that left together return, being live comes first, and their backlogs are spread out. */
export class Crowd {
  /** On the steady clock. */
  private lastsUntil = Number.NEGATIVE_INFINITY;

  /** The seconds for which a returning host is to keep its backlog, if it is one of a crowd. */
  backlogDelayFor(returning: FleetHost, hosts: readonly FleetHost[], now = performance.now()): number | undefined {
    const leftAt = returning.summary.lastSeenAt;
    if (leftAt === null) return undefined;
    let absent = 0;
    for (const { online, row, summary } of hosts) {
      if (!online && !row.retiredAt && Math.abs((summary.lastSeenAt ?? 0) - leftAt) < TOGETHER_MS) absent++;
    }
    if (absent >= CROWD_HOSTS) this.lastsUntil = now + STRAGGLE_SECONDS * 1000;
    if (now >= this.lastsUntil) return undefined;
    const seconds = Math.min(LONGEST_SECONDS, STRAGGLE_SECONDS + absent / HOSTS_PER_SECOND);
    return Math.round(seconds * (1 + 1.5 * Math.random()));
  }
}
