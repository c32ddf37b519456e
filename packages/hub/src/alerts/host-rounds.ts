import type { HostInput } from "@warpwatch/checks";
import { type GpuFacts, messageOf, type Report, type Skipped } from "@warpwatch/model";
import type { AgentConnection } from "../fleet/agent-connection";
import type { Agents } from "../fleet/agents";
import { answers, type Fleet } from "../fleet/fleet";
import type { Log } from "../log";
import { inSlices } from "../turns";
import { advance, type Circumstances } from "./advance";
import type { Book } from "./book";
import { circumstancesOf } from "./circumstances";
import type { Drafts } from "./drafts";
import type { HostJudge, Judges } from "./judges";
import type { Rhythm } from "./rhythm";
import type { Spell } from "./spell";
import { labelsOf } from "./views";

/** Hosts that do not fit into this go first in the next round. */
const ROUND_MILLISECONDS = 150;

export interface RoundsParts {
  fleet: Fleet;
  book: Book;
  drafts: Drafts;
  judges: Judges;
  rhythm: Rhythm;
  log: Log;
}

const steadySecond = (): number => performance.now() / 1000;
const powerKeyOf = ({ name, powerLimitWatts }: GpuFacts): string => `${powerLimitWatts} ${name}`;

/** Judges the hosts whose agents are connected to this hub. */
export class HostRounds {
  /** On the steady clock. The host that has waited longest comes first. */
  private readonly turns = new Map<string, { judgedAt: number; dueAt: number }>();
  private readonly failed = new WeakSet<HostJudge>();
  /** The list that a host's summary was last made from. A report that is reused brings the same one. */
  private readonly shownSkips = new WeakMap<AgentConnection, Skipped[]>();
  private powerLimits = { counts: new Map<string, number>(), staleAt: 0 };

  constructor(private readonly parts: RoundsParts & { agents: Agents }) {
    parts.agents.on("welcomed", ({ host }, crowdSeconds) => {
      // Like its backlog, a host's checks wait while the crowd that it came with is let in.
      const dueAt = crowdSeconds ? steadySecond() + crowdSeconds : 0;
      this.turns.set(host.row.id, { judgedAt: dueAt, dueAt });
    });
    parts.fleet.on("changed", ({ row }) => {
      const turn = this.turns.get(row.id);
      if (turn) turn.dueAt = Math.min(turn.dueAt, turn.judgedAt + parts.rhythm.hostRoundSeconds / 4);
    });
  }

  judgeDue(): Promise<void> {
    const start = steadySecond();
    const due: string[] = [];
    this.turns.forEach(({ dueAt }, hostId) => {
      if (dueAt <= start) due.push(hostId);
    });
    return inSlices(due, (hostId) => this.takeTurn(hostId, start), ROUND_MILLISECONDS);
  }

  private takeTurn(hostId: string, start: number): void {
    const { agents, rhythm } = this.parts;
    const connection = agents.connectionOf(hostId);
    if (connection && !connection.isDescribed) return;
    this.turns.delete(hostId);
    if (!connection) return;
    // The jitter spreads hosts that connected together.
    const turn = { judgedAt: start, dueAt: start + rhythm.hostRoundSeconds * (1 - Math.random() / 4) };
    this.turns.set(hostId, turn);
    turn.dueAt = Math.min(turn.dueAt, start + this.judge(connection, Date.now() / 1000));
  }

  /** Returns the seconds until the next hold runs out. */
  private judge(connection: AgentConnection, now: number): number {
    const { drafts, judges, rhythm } = this.parts;
    const { host, windows, connectedAt } = connection;
    const { facts, status } = host.summary;
    if (!facts || !status) return Number.POSITIVE_INFINITY;
    const open = drafts.openOn(host.row.id);
    const { report, failure } = this.hear(connection, open, {
      facts,
      status,
      now,
      recent: (gpuId) => (metric, seconds) => windows.recent(gpuId, metric, seconds, now),
      needsOpencl: judges.rulebook.needsOpencl(labelsOf(host)),
      countWithPowerLimit: (gpu) => this.countWithPowerLimit(gpu),
    });
    const isSettling = now - connectedAt < rhythm.settleSeconds;
    const circumstances = circumstancesOf(this.parts, host);
    const outcome = advance(
      open,
      {
        origin: "host",
        report,
        answersFor: ({ origin }) => origin === "host",
        doubtOf: (_finding, since) =>
          failure ?? (isSettling && since < connectedAt ? "the host has only just connected" : null),
        now,
        calmSeconds: rhythm.calmSeconds,
      },
      circumstances,
    );
    drafts.take(outcome, now);
    if (this.shownSkips.get(connection) !== report.skipped || outcome.overflow.length > 0) {
      const enabled = report.skipped.filter(({ check }) => circumstances.tuningOf(check));
      host.summary.skipped = [...enabled, ...outcome.overflow];
      this.shownSkips.set(connection, outcome.overflow.length > 0 ? [] : report.skipped);
    }
    for (const gpuId of host.standing.retiredGpuIds) if (answers(host, gpuId)) drafts.revive(host.row.id, gpuId);
    return Math.min(...outcome.spells.map((spell) => holdEndOf(spell, circumstances))) - now;
  }

  private hear({ host }: AgentConnection, open: Spell[], input: HostInput): { report: Report; failure: string | null } {
    const hasAlert = open.some(({ origin, finding }) => origin === "host" && finding.severity !== "info");
    const reports: Report[] = [];
    let failure: string | null = null;
    for (const judge of this.parts.judges.ofHosts) {
      try {
        reports.push(judge(host, input, hasAlert));
      } catch (error) {
        failure = "the hub failed while judging the host";
        if (!this.failed.has(judge)) this.parts.log.error({ host: host.row.name, cause: messageOf(error) }, failure);
        this.failed.add(judge);
      }
    }
    return { report: joinReports(reports), failure };
  }

  private countWithPowerLimit(gpu: GpuFacts): number {
    const { fleet, rhythm } = this.parts;
    if (steadySecond() >= this.powerLimits.staleAt) {
      const counts = new Map<string, number>();
      for (const each of fleet.hostsInService().flatMap((host) => fleet.gpusOf(host))) {
        counts.set(powerKeyOf(each), (counts.get(powerKeyOf(each)) ?? 0) + 1);
      }
      this.powerLimits = { counts, staleAt: steadySecond() + rhythm.hostRoundSeconds };
    }
    return this.powerLimits.counts.get(powerKeyOf(gpu)) ?? 1;
  }
}

/** When only one list has anything in it, that very list. */
const joinLists = <Item>(lists: Item[][]): Item[] =>
  lists.reduce((all, list) => (list.length === 0 ? all : all.length === 0 ? list : all.concat(list)), []);

export const joinReports = (reports: readonly Report[]): Report => ({
  findings: joinLists(reports.map(({ findings }) => findings)),
  skipped: joinLists(reports.map(({ skipped }) => skipped)),
});

function holdEndOf({ firedAt, faultySince, unconfirmed, finding }: Spell, host: Circumstances): number {
  const holdSeconds = host.tuningOf(finding.check)?.holdSeconds;
  if (firedAt !== null || faultySince === null || unconfirmed !== null || holdSeconds === undefined) {
    return Number.POSITIVE_INFINITY;
  }
  return faultySince + holdSeconds;
}
