import { type Capacity, type HubStatus, type LaggingHost, limits, VERSION } from "@warpwatch/model";
import { MINUTES_PER_HOUR } from "@warpwatch/store";
import { isoOfSecond } from "../fleet/views";
import { settledMinute } from "../history/upkeep";
import { longestDelaySeconds } from "../metrics/health";
import { type Repeating, repeat } from "../repeat";
import type { Services } from "../services";
import { agentVersionsOf, highest, refusalsOf } from "./hosts";
import { publishReport, type Report, readReports } from "./reports";
import { SampleMeter } from "./sample-meter";
import { Sizes } from "./sizes";

const ROUND_SECONDS = 5;
/** A minute is uploaded during the next one, so a healthy host is up to two minutes behind. */
const LATE_SECONDS = 180;

type Parts = Pick<Services, "store" | "log" | "fleet" | "ownership" | "history" | "agents" | "backups" | "cluster"> & {
  hubId: string;
};

/** How the hubs and their database are doing. docs/status.md explains the figures. */
export class StatusService {
  readonly samples = new SampleMeter();
  private readonly sizes: Sizes;
  private rounds: Repeating | undefined;
  private hasWarned = false;

  constructor(private readonly parts: Parts) {
    this.sizes = new Sizes(parts.store);
    parts.fleet.on("sampled", ({ row, summary: { sample } }) => {
      if (sample && parts.agents.connectionOf(row.id)) this.samples.total += 1 + sample.gpus.size;
    });
    // Another hub stores such a host's samples, so it would seem late on its return.
    parts.fleet.on("changed", ({ row }) => {
      if (parts.ownership.isPeer(row.ownerHubId)) parts.history.progress.forget(row.id);
    });
    parts.fleet.on("removed", (hostId) => parts.history.progress.forget(hostId));
  }

  start(): void {
    this.samples.mark(performance.now());
    this.rounds = repeat("record the hub's status", ROUND_SECONDS, this.parts.log, () => this.round());
  }

  async stop(): Promise<void> {
    await this.rounds?.stop();
  }

  capacity(): Capacity {
    const { store, fleet } = this.parts;
    const gpus = fleet.hostsInService().reduce((sum, host) => sum + fleet.gpusOf(host).length, 0);
    const maxGpus = store.kind === "embedded" ? limits.embeddedGpus : null;
    return { database: store.kind, gpus, maxGpus, outgrown: maxGpus !== null && gpus > maxGpus };
  }

  async read(): Promise<HubStatus> {
    const { store, fleet, ownership, history, backups, hubId } = this.parts;
    const reports = (await readReports(store)).set(hubId, this.report());
    const hubIds = [hubId, ...ownership.peerIds].sort();
    const known = hubIds.flatMap((id) => reports.get(id) ?? []);
    const total = (pick: (report: Report) => number | null): number | null => {
      const values = known.flatMap((report) => pick(report) ?? []);
      return values.length < hubIds.length ? null : values.reduce((sum, value) => sum + value, 0);
    };
    // A report may name hosts that have since moved, above all that of a hub which has just died.
    const stillWith = (reporter: string): LaggingHost[] =>
      reports
        .get(reporter)
        ?.furthestBehind.filter(({ id }) => reporter === hubId || fleet.host(id)?.row.ownerHubId === reporter) ?? [];
    const behind = highest(hubIds.flatMap(stillWith), ({ behindSeconds }) => behindSeconds);
    const hosts = fleet.hostsInService();
    const rows = hosts.map(({ row }) => row);
    return {
      at: new Date().toISOString(),
      version: VERSION,
      capacity: this.capacity(),
      ingest: {
        hosts: hosts.length,
        hostsOnline: hosts.filter(({ online }) => online).length,
        samplesPerSecond: total(({ vitals }) => vitals.samplesPerSecond),
        ...refusalsOf(rows),
      },
      lag: {
        behindSeconds: known.length < hubIds.length ? null : (behind[0]?.behindSeconds ?? null),
        lateHosts: total(({ lateHosts }) => lateHosts),
        worstHosts: behind.filter(isLate),
        uploadsWaiting: total(({ vitals }) => vitals.uploadsWaiting),
        ...(await this.rollups()),
      },
      disk: await this.sizes.use(await history.retention()),
      agentVersions: agentVersionsOf(rows, VERSION),
      hubs: hubIds.map((id) => ({ id, answering: id === hubId, vitals: reports.get(id)?.vitals ?? null })),
      backup: await backups.latest().then((latest) => ({
        latest: latest && { at: latest.at.toISOString(), bytes: latest.bytes },
        problem: backups.problem,
      })),
    };
  }

  private async round(): Promise<void> {
    const { store, ownership, hubId } = this.parts;
    this.samples.mark(performance.now());
    this.warnIfOutgrown();
    if (ownership.peerIds.length > 0) await publishReport(store, hubId, this.report());
    await this.sizes.recordIfDue();
  }

  private warnIfOutgrown(): void {
    if (this.hasWarned) return;
    const { gpus, maxGpus, outgrown } = this.capacity();
    if (!outgrown) return;
    this.hasWarned = true;
    this.parts.log.warn(
      { gpus, maxGpus },
      "The fleet has outgrown the embedded database. Move it to PostgreSQL: run `warpwatch backup FILE`, stop the hub, set DATABASE_URL, run `warpwatch restore FILE`, and start the hub.",
    );
  }

  private report(): Report {
    const { agents, history, cluster } = this.parts;
    const behind = this.connectedHosts();
    return {
      formatVersion: 1,
      vitals: {
        version: VERSION,
        startedAt: new Date(performance.timeOrigin).toISOString(),
        agents: agents.count,
        samplesPerSecond: this.samples.perSecond(performance.now()),
        uploadsWaiting: history.progress.waiting,
        uploadsDeferred: history.progress.deferred,
        eventLoopDelaySeconds: longestDelaySeconds(),
        residentMemoryBytes: process.memoryUsage.rss(),
        redis: cluster.relay,
      },
      lateHosts: behind.filter(isLate).length,
      furthestBehind: highest(behind, ({ behindSeconds }) => behindSeconds),
    };
  }

  /** A host that has had nothing stored yet is behind at least since it connected. */
  private connectedHosts(): LaggingHost[] {
    const { fleet, agents, history } = this.parts;
    const now = Date.now() / 1000;
    return fleet.allHosts().flatMap(({ row: { id, name } }) => {
      const connection = agents.connectionOf(id);
      if (!connection) return [];
      const storedUntil = history.progress.storedUntilOf(id) ?? connection.connectedAt;
      return { id, name, behindSeconds: Math.max(0, Math.floor(now - storedUntil)) };
    });
  }

  private async rollups(): Promise<Pick<HubStatus["lag"], "rollupsDue" | "oldestRollupDueAt">> {
    const [{ count, oldest }] = await this.parts.store.prisma.$queryRaw<[{ count: number; oldest: number | null }]>`
      SELECT count(*)::int AS count, min(minute) AS oldest FROM telemetry.stale_hours
      WHERE minute <= ${settledMinute() - MINUTES_PER_HOUR}`;
    return { rollupsDue: count, oldestRollupDueAt: oldest === null ? null : isoOfSecond(oldest * 60) };
  }
}

const isLate = ({ behindSeconds }: LaggingHost): boolean => behindSeconds > LATE_SECONDS;
