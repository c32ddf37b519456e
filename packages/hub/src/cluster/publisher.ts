import type { Store } from "@warpwatch/store";
import type { FleetHost } from "../fleet/fleet";
import type { Summary } from "../fleet/summary";
import { encodePart, type Part } from "./parts";
import { type PartRow, PartTable } from "./tables";

/** Rounds are a second apart, so this makes it every third. */
const PULSE_MS = 2500;
/** How long other hubs may lack a detail that no browser of theirs is watching, such as a process's memory. */
const DETAIL_MS = 20_000;
/** The durable copy only has to outlast a restart. */
const SAVE_MS = 60_000;
const CHARACTERS_PER_STATEMENT = 100_000;

/** What was last written of a host, and when more is due on the steady clock. */
interface Written {
  facts?: Summary["facts"];
  status?: Summary["status"];
  gist?: string;
  /** The last status that turned out to have the same gist. */
  alike?: Summary["status"];
  skipped?: string;
  lastSeenAt?: number | null;
  pulseAt: number;
  detailAt: number;
  saveAt: number;
}

export interface Audience {
  hasPeers: boolean;
  /** By a browser on another hub. */
  isWatched(host: FleetHost): boolean;
}

/** What the fleet page, the search for free GPUs and the queue of runs take from a status. */
const gistOf = ({ status }: Summary): string =>
  JSON.stringify([
    status?.sources,
    status?.gpus.map(({ id, state, processCount, processes, migInstances }) => [
      [id, state, processCount, migInstances.length],
      processes.map(({ pid, user }) => [pid, user]).sort(),
    ]),
  ]);

/** The jitter spreads hosts that connected together. */
const within = (milliseconds: number): number => milliseconds * (1 - Math.random() / 2);

/** Writes the summaries of this hub's hosts to Postgres: each part only when it has changed and someone needs it. */
export class Publisher {
  private readonly written = new WeakMap<FleetHost, Written>();
  private readonly durable: PartTable;
  private readonly fleeting: PartTable;

  constructor(parts: { store: Store; hubId: string }) {
    this.durable = new PartTable(parts, "durable");
    this.fleeting = new PartTable(parts, "fleeting");
  }

  /** The next `publish` writes all of it. */
  forget(host: FleetHost): void {
    this.written.delete(host);
  }

  async publish(hosts: readonly FleetHost[], audience: Audience): Promise<void> {
    for (let next = 0; next < hosts.length; ) {
      const batch = { hosts: [] as FleetHost[], durable: [] as PartRow[], fleeting: [] as PartRow[], characters: 0 };
      for (; next < hosts.length && batch.characters < CHARACTERS_PER_STATEMENT; next++) {
        const host = hosts[next] as FleetHost;
        const { durable, fleeting } = this.takeDue(host, audience);
        if (durable.length + fleeting.length > 0) batch.hosts.push(host);
        batch.durable.push(...durable);
        batch.fleeting.push(...fleeting);
        for (const { value } of [...durable, ...fleeting]) batch.characters += value.length;
      }
      try {
        await this.durable.write(batch.durable);
        await this.fleeting.write(batch.fleeting);
      } catch (error) {
        for (const host of batch.hosts) this.forget(host);
        throw error;
      }
    }
  }

  private takeDue(host: FleetHost, { hasPeers, isWatched }: Audience): Record<"durable" | "fleeting", PartRow[]> {
    const { summary, row } = host;
    const now = performance.now();
    const last = this.written.get(host) ?? { pulseAt: 0, detailAt: 0, saveAt: 0 };
    this.written.set(host, last);
    const rowOf = (part: Part): PartRow => ({ hostId: row.id, part, value: encodePart(summary, part) });
    const due = { durable: [] as PartRow[], fleeting: [] as PartRow[] };

    const hasNewFacts = summary.facts !== last.facts;
    const savesAll = hasNewFacts || now >= last.saveAt;
    const savesDetails = savesAll || (hasPeers && (now >= last.detailAt || isWatched(host)));
    if (hasNewFacts) due.durable.push(rowOf("facts"));
    last.facts = summary.facts;
    if (summary.status !== last.status && (savesDetails || (hasPeers && hasNewGist(summary, last)))) {
      due.durable.push(rowOf("status"));
      last.status = summary.status;
      last.gist = hasPeers ? gistOf(summary) : undefined;
    }
    if (savesDetails) {
      const skipped = rowOf("skipped");
      if (skipped.value !== last.skipped) due.durable.push(skipped);
      last.skipped = skipped.value;
      last.detailAt = now + within(DETAIL_MS);
    }
    const beats = hasPeers && summary.lastSeenAt !== last.lastSeenAt && (now >= last.pulseAt || isWatched(host));
    if (savesAll || beats) {
      due[savesAll ? "durable" : "fleeting"].push(rowOf("pulse"));
      last.lastSeenAt = summary.lastSeenAt;
      last.pulseAt = now + PULSE_MS;
    }
    if (savesAll) last.saveAt = now + (hasNewFacts ? within(SAVE_MS) : SAVE_MS);
    return due;
  }
}

function hasNewGist(summary: Summary, last: Written): boolean {
  if (summary.status === last.alike) return false;
  last.alike = summary.status;
  return gistOf(summary) !== last.gist;
}
