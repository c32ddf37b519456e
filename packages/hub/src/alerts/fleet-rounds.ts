import { hostOffline } from "@warpwatch/checks";
import { messageOf, type Report, type Skipped } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { advance, type Round } from "./advance";
import { circumstancesOf } from "./circumstances";
import { joinReports, type RoundsParts } from "./host-rounds";
import type { FleetJudge } from "./judges";

const LEASE = { name: "alerts", seconds: 20 };

type Reports = Map<string | null, Report>;

/** Runs the fleet's judges, and answers for the hosts that no hub owns. Only the hub with the lease does. */
export class FleetRounds {
  /** In seconds since 1970. */
  private heldSince: number | null = null;
  /** When the lease was last asked for, on the steady clock. */
  private askedAt = 0;
  private latest: Reports[] = [];
  private readonly failing = new Set<FleetJudge>();

  constructor(private readonly parts: RoundsParts & { store: Store; hubId: string }) {}

  get holdsLease(): boolean {
    return this.heldSince !== null && !this.hasLapsed;
  }

  skippedOn(hostId: string): Skipped[] {
    return this.reportOn(hostId).skipped;
  }

  async run(): Promise<void> {
    const { store, hubId, book, drafts, judges, rhythm } = this.parts;
    // A round that fails counts as a break in holding the lease.
    const before = this.hasLapsed ? null : this.heldSince;
    this.heldSince = null;
    this.askedAt = performance.now();
    if (!(await store.leases.hold(LEASE.name, hubId, LEASE.seconds))) {
      // Only so that every hub lists the same skipped checks.
      this.latest = await Promise.all(judges.ofFleet.map((judge) => this.hear(judge)));
      return;
    }
    if (before === null) await book.sync();
    const heldSince = before ?? Date.now() / 1000;
    this.heldSince = heldSince;
    this.latest = await Promise.all(judges.ofFleet.map((judge) => this.hear(judge)));
    if (this.hasLapsed) {
      this.heldSince = null;
      return;
    }
    const answered = new Set(judges.ofFleet.flatMap((judge) => (this.failing.has(judge) ? [] : judge.checks)));
    const now = Date.now() / 1000;
    const doubtOf: Round["doubtOf"] = ({ check }, since) => {
      if (!answered.has(check)) return "the hub could not make this check";
      return since < heldSince && now - heldSince < rhythm.settleSeconds ? "the hub has only just taken over" : null;
    };
    const reported = this.latest.flatMap((reports) => [...reports.keys()]);
    for (const hostId of new Set([...reported, ...book.hostIds(), ...drafts.hostIds()]))
      this.judge(hostId, doubtOf, now);
  }

  releaseLease(): Promise<void> {
    return this.parts.store.leases.release(LEASE.name, this.parts.hubId);
  }

  /** As after a stall, during which another hub may have taken over. */
  private get hasLapsed(): boolean {
    return performance.now() - this.askedAt > LEASE.seconds * 1000;
  }

  private reportOn(hostId: string | null): Report {
    return joinReports(this.latest.flatMap((reports) => reports.get(hostId) ?? []));
  }

  private async hear(judge: FleetJudge): Promise<Reports> {
    try {
      const reports = await judge.judge(Date.now() / 1000);
      this.failing.delete(judge);
      return reports;
    } catch (error) {
      if (!this.failing.has(judge)) {
        this.parts.log.warn({ checks: judge.checks, cause: messageOf(error) }, "could not check; will keep trying");
      }
      this.failing.add(judge);
      return new Map();
    }
  }

  private judge(hostId: string | null, doubtOf: Round["doubtOf"], now: number): void {
    const { fleet, drafts, rhythm } = this.parts;
    const host = hostId === null ? undefined : fleet.host(hostId);
    if (hostId !== null && !host) return;
    const isAway = host !== undefined && (!host.online || host.row.retiredAt !== null);
    const report = this.reportOn(hostId);
    const open = drafts.openOn(hostId);
    const answersFor: Round["answersFor"] = ({ origin }) => isAway || origin === "fleet";
    // Most hosts here have only alerts that their owner answers for.
    if (report.findings.length === 0 && !open.some(answersFor)) return;
    // Whatever else is said of such a host rests on old facts.
    if (isAway) report.findings = report.findings.filter(({ check }) => check === hostOffline.id);
    const round: Round = { origin: "fleet", report, answersFor, doubtOf, now, calmSeconds: rhythm.calmSeconds };
    drafts.take(advance(open, round, circumstancesOf(this.parts, host)), now);
  }
}
