import { assess, probeFailed, probeSlow } from "@warpwatch/checks";
import type { Report, RunResult, RunSummary } from "@warpwatch/model";
import type { Prisma, Store } from "@warpwatch/store";
import type { Fleet, FleetHost } from "../fleet/fleet";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import { inSharedTurns } from "../turns";
import { cohortOf, countedOf, historyOf, type ResultRow, resultOf, standingOf } from "./rows";
import { settleResults } from "./settle";
import { Standings } from "./standings";
import { Tally } from "./summary";

const PAGE = 500;
const FOLLOW_SECONDS = 3;
const KEPT_TALLIES = 8;
const UNREAD: Report = {
  findings: [],
  skipped: [probeFailed, probeSlow].map(({ id }) => ({
    check: id,
    gpuId: null,
    reason: "the hub is still reading results",
  })),
};

/** Sets stored probe results against the fleet and their GPUs' past. docs/results.md has the rules. */
export class Results {
  readonly standings = new Standings();
  /** The number of the last result that was read. Null before the first reading. */
  private through: bigint | null = null;
  /** Resolves once everything that was stored before the call is taken into account. */
  readonly catchUp = inSharedTurns(() => this.follow());
  /** Of the runs whose summary was asked for last, the latest at the end. */
  private readonly tallies = new Map<string, { tally: Tally; filled: Promise<void> }>();
  private readonly reports = new WeakMap<FleetHost, { revision: number; report: Report }>();
  private repeating: Repeating | undefined;

  constructor(private readonly parts: { store: Store; fleet: Fleet; log: Log }) {
    parts.fleet.on("changed", (host) => this.reports.delete(host));
    parts.fleet.on("removed", (hostId) => {
      this.standings.forgetHost(hostId);
      this.tallies.clear();
    });
  }

  start(): void {
    this.repeating = repeat("assess probe results", FOLLOW_SECONDS, this.parts.log, () => this.catchUp());
  }

  async stop(): Promise<void> {
    await this.repeating?.stop();
  }

  judge(host: FleetHost): Report {
    if (this.through === null) return UNREAD;
    const known = this.reports.get(host);
    if (known?.revision === this.standings.revision) return known.report;
    const findings = this.parts.fleet.gpusOf(host).flatMap(({ id }) => this.standings.findingsOn(id));
    const report = { findings, skipped: [] };
    this.reports.set(host, { revision: this.standings.revision, report });
    return report;
  }

  /** Stored results, each with its assessment. */
  async read(query: Pick<Prisma.ProbeResultFindManyArgs, "where" | "orderBy" | "take">): Promise<RunResult[]> {
    await this.catchUp();
    return (await this.parts.store.prisma.probeResult.findMany(query)).map((row) => this.viewOf(row));
  }

  /** All of a run's, a page at a time. */
  async *ofRun(runId: string): AsyncGenerator<RunResult[]> {
    await this.catchUp();
    for await (const rows of this.pagesOf({ runId })) yield rows.map((row) => this.viewOf(row));
  }

  async summaryOf(runId: string): Promise<RunSummary> {
    await this.catchUp();
    const tally = await this.tallyOf(runId);
    const { concernIds, ...summary } = tally.sumUp((cohort) => this.standings.referenceFor(cohort));
    const rows = await this.parts.store.prisma.probeResult.findMany({ where: { id: { in: concernIds } } });
    rows.sort((a, b) => concernIds.indexOf(a.id) - concernIds.indexOf(b.id));
    return { ...summary, concerns: rows.map((row) => this.viewOf(row)) };
  }

  /** A new tally reads the results through the last one followed, and `follow` hands it the rest. */
  private async tallyOf(runId: string): Promise<Tally> {
    const tally = new Tally();
    const fill = async (): Promise<void> => {
      for await (const rows of this.pagesOf({ runId, settled: { lte: this.through ?? 0n } })) {
        for (const row of rows) tally.add(countedOf(row));
      }
    };
    const kept = this.tallies.get(runId) ?? { tally, filled: fill() };
    this.tallies.delete(runId);
    this.tallies.set(runId, kept);
    for (const old of [...this.tallies.keys()].slice(0, -KEPT_TALLIES)) this.tallies.delete(old);
    await kept.filled.catch((error) => {
      this.tallies.delete(runId);
      throw error;
    });
    return kept.tally;
  }

  private async *pagesOf(where: Prisma.ProbeResultWhereInput): AsyncGenerator<ResultRow[]> {
    const { probeResult } = this.parts.store.prisma;
    for (let after = ""; ; ) {
      const rows = await probeResult.findMany({
        where: { ...where, id: { gt: after } },
        orderBy: { id: "asc" },
        take: PAGE,
      });
      const last = rows.at(-1);
      if (!last) return;
      yield rows;
      after = last.id;
    }
  }

  private viewOf(row: ResultRow): RunResult {
    const { id, runId, hostId } = row;
    const result = resultOf(row);
    const cohort = cohortOf(row);
    const assessment = assess(result, {
      fleet: cohort && this.standings.referenceFor(cohort),
      history: historyOf(row),
    });
    const hostName = this.parts.fleet.host(hostId)?.row.name ?? "a deleted host";
    const gpuIndex = row.gpuId === null ? null : (this.parts.fleet.gpu(row.gpuId)?.facts.index ?? null);
    return { ...result, id, runId, hostId, hostName, gpuIndex, assessment };
  }

  private async follow(): Promise<void> {
    const { prisma } = this.parts.store;
    await settleResults(prisma);
    this.through ??= await this.readLatest();
    for (;;) {
      const where = { settled: { gt: this.through } };
      const rows: ResultRow[] = await prisma.probeResult.findMany({ where, orderBy: { settled: "asc" }, take: PAGE });
      this.take(rows);
      for (const row of rows) this.tallies.get(row.runId)?.tally.add(countedOf(row));
      this.through = rows.at(-1)?.settled ?? this.through;
      if (rows.length < PAGE) return;
    }
  }

  /** Spares a starting hub the results that later ones have replaced. */
  private async readLatest(): Promise<bigint> {
    const { prisma } = this.parts.store;
    const through = (await prisma.probeResult.aggregate({ _max: { settled: true } }))._max.settled ?? 0n;
    const latest = await prisma.$queryRaw<{ id: string }[]>`
      SELECT DISTINCT ON (gpu_id, probe, backend, result->>'suite', result->>'capped') id FROM probe_results
      WHERE gpu_id IS NOT NULL AND state <> 'skipped' AND NOT shared AND settled <= ${through}
      ORDER BY gpu_id, probe, backend, result->>'suite', result->>'capped', at DESC`;
    for (let first = 0; first < latest.length; first += PAGE) {
      const ids = latest.slice(first, first + PAGE).map(({ id }) => id);
      this.take(await prisma.probeResult.findMany({ where: { id: { in: ids } } }));
    }
    return through;
  }

  private take(rows: ResultRow[]): void {
    for (const standing of rows.map(standingOf)) if (standing) this.standings.take(standing);
  }
}
