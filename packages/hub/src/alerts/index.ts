import type { Alert, Skipped } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import type { Agents } from "../fleet/agents";
import type { Fleet, FleetHost } from "../fleet/fleet";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import { Board } from "./board";
import { Book } from "./book";
import { Drafts } from "./drafts";
import { expireAlerts } from "./expiry";
import { FleetRounds } from "./fleet-rounds";
import { HostRounds } from "./host-rounds";
import { type FleetJudge, type HostJudge, Judges, type Rulebook } from "./judges";
import { MaintenanceMode } from "./maintenance";
import { type Rhythm, usualRhythm } from "./rhythm";
import { fromRow, type StoredSpell } from "./rows";
import { alertView } from "./views";

interface AlertsParts {
  store: Store;
  fleet: Fleet;
  agents: Agents;
  log: Log;
  hubId: string;
  alertRhythm?: Partial<Rhythm>;
}

const EXPIRY_SECONDS = 600;

/** Turns what the judges find into alerts. docs/alerts.md has the rules. */
export class Alerts {
  readonly judges = new Judges();
  readonly book: Book;
  readonly board: Board;
  readonly maintenance: MaintenanceMode;
  private readonly rhythm: Rhythm;
  private readonly drafts: Drafts;
  private readonly hostRounds: HostRounds;
  private readonly fleetRounds: FleetRounds;
  private jobs: Repeating[] = [];

  constructor(private readonly parts: AlertsParts) {
    this.rhythm = { ...usualRhythm, ...parts.alertRhythm };
    this.book = new Book(parts.store);
    this.drafts = new Drafts(this.book, this.rhythm);
    const shared = { ...parts, book: this.book, drafts: this.drafts, judges: this.judges, rhythm: this.rhythm };
    this.board = new Board(shared);
    this.maintenance = new MaintenanceMode(shared);
    this.hostRounds = new HostRounds(shared);
    this.fleetRounds = new FleetRounds(shared);
    parts.fleet.on("removed", (hostId) => {
      this.book.forgetHost(hostId);
      this.drafts.forgetHost(hostId);
    });
  }

  /** Call once the fleet is read, the judges are added and the rulebook is loaded. */
  async start(): Promise<void> {
    const { log, store } = this.parts;
    const { tickSeconds, readSeconds, fleetRoundSeconds } = this.rhythm;
    await this.book.sync();
    this.board.refresh();
    // Apart, so that a database that does not answer stops no hold and no judging of hosts.
    this.jobs = [
      repeat("judge the hosts", tickSeconds, log, async () => {
        this.board.refresh();
        this.maintenance.tellAgents();
        await this.hostRounds.judgeDue();
      }),
      repeat("judge the fleet", fleetRoundSeconds, log, () => this.fleetRounds.run()),
      repeat("store the alerts", tickSeconds, log, () => this.drafts.commit()),
      repeat("read the alerts", readSeconds, log, () => this.book.sync()),
      repeat("remove old alerts", EXPIRY_SECONDS, log, async () => {
        if (this.fleetRounds.holdsLease) await expireAlerts(store.prisma, Date.now() / 1000);
      }),
    ];
  }

  async stop(): Promise<void> {
    await Promise.all(this.jobs.map((job) => job.stop()));
    await this.drafts.commitEverything();
    await this.fleetRounds.releaseLease();
  }

  /** What could not tell about a host. */
  skippedOn({ row, summary }: FleetHost): Skipped[] {
    return [...summary.skipped, ...this.fleetRounds.skippedOn(row.id)];
  }

  /** The whole fleet's pending and firing alerts, as committed. */
  open(): Alert[] {
    return this.board.entries().map(({ alert }) => alert);
  }

  /** Resolved ones too. Those that have expired, or whose host was deleted, are left out. */
  async byIds(ids: readonly string[]): Promise<Alert[]> {
    const rows = await this.parts.store.prisma.alert.findMany({ where: { id: { in: [...ids] } } });
    return rows.map((row) => this.viewOf(fromRow(row)));
  }

  viewOf(spell: StoredSpell): Alert {
    const muted = spell.resolvedAt === null ? this.board.mutingOf(spell) : null;
    return alertView(spell, this.parts.fleet.host(spell.hostId ?? ""), muted);
  }

  addHostJudge(judge: HostJudge): void {
    this.judges.ofHosts.push(judge);
  }

  addFleetJudge(judge: FleetJudge): void {
    this.judges.ofFleet.push(judge);
  }

  useRulebook(rulebook: Rulebook): void {
    this.judges.rulebook = rulebook;
  }
}
