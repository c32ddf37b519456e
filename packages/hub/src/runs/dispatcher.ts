import { groupBy, isOpenTask, type TaskState } from "@warpwatch/model";
import type { Prisma, Store } from "@warpwatch/store";
import type { Fleet } from "../fleet/fleet";
import { dispatch, isNews, type OpenRun, type Presence, runStateOf, type Task } from "./machine";
import { readSettings, specOf, taskColumns, taskOf } from "./rows";
import { longestProbeSeconds, workOf } from "./work";

export const LEASE = { name: "runs", seconds: 15 };

export interface DispatcherParts {
  store: Store;
  fleet: Fleet;
  hubId: string;
  isInMaintenance(hostId: string): boolean;
}

type StoredTask = Task & { revision: number };

function openRunOf(row: Prisma.RunModel): OpenRun {
  const spec = specOf(row);
  return {
    id: row.id,
    pool: row.scheduleId ?? row.id,
    maxHosts: row.maxHosts,
    heavy: row.heavy,
    allowHeavy: spec.allowHeavy,
    isCancelled: row.cancelledBy !== null,
    startAt: row.startAt.getTime(),
    deadline: row.deadline.getTime(),
    longestProbe: longestProbeSeconds(workOf(spec)) * 1000,
  };
}

/** Applies the queue's rules to the database. Under its lease it is the only one that gives out turns. */
export class Dispatcher {
  private listeningSince: number | null = null;
  /** When the last round began, on the steady clock. */
  private lookedAt = 0;

  constructor(
    private readonly parts: DispatcherParts,
    private readonly graceSeconds: number,
  ) {}

  /** False when no run is under way. */
  async round(): Promise<boolean> {
    // A hub that was stalled has heard no agent meanwhile.
    if (performance.now() - this.lookedAt > LEASE.seconds * 1000) this.listeningSince = null;
    this.lookedAt = performance.now();
    const listeningSince = this.listeningSince ?? Date.now();
    // It stays unset if the database fails, which agents cannot be blamed for.
    this.listeningSince = null;
    const { store, hubId } = this.parts;
    const runs = await store.prisma.run.findMany({
      where: { endedAt: null, OR: [{ startAt: { lte: new Date() } }, { cancelledBy: { not: null } }] },
      orderBy: [{ startAt: "asc" }, { id: "asc" }],
    });
    if (runs.length > 0 && (await store.leases.hold(LEASE.name, hubId, LEASE.seconds))) {
      await this.advance(runs, listeningSince);
      await this.sumUp(runs);
    }
    this.listeningSince = listeningSince;
    return runs.length > 0;
  }

  private async advance(rows: Prisma.RunModel[], listeningSince: number): Promise<void> {
    const { prisma } = this.parts.store;
    const runs = new Map(rows.map((row) => [row.id, openRunOf(row)]));
    const open = await prisma.runTask.findMany({
      where: { runId: { in: [...runs.keys()] }, endedAt: null },
      select: taskColumns,
      orderBy: [{ run: { startAt: "asc" } }, { id: "asc" }],
    });
    const tasks = open.map(taskOf);
    const next = dispatch(tasks, ({ runId }) => runs.get(runId) as OpenRun, {
      now: Date.now(),
      listeningSince,
      grace: this.graceSeconds * 1000,
      maxHeavyHosts: (await readSettings(prisma)).maxHeavyHosts,
      presenceOf: (hostId) => this.presenceOf(hostId),
    });
    await this.write(tasks, next);
  }

  /** From the tasks as they are stored, so that a run never ends on a change that was lost. */
  private async sumUp(rows: Prisma.RunModel[]): Promise<void> {
    const { prisma } = this.parts.store;
    const groups = await prisma.runTask.groupBy({
      by: ["runId", "state"],
      where: { runId: { in: rows.map(({ id }) => id) } },
      _count: { startedAt: true },
    });
    const groupsOf = groupBy(groups, ({ runId }) => runId);
    for (const { id, state: before, cancelledBy } of rows) {
      const own = groupsOf.get(id) ?? [];
      const tasks = own.map(({ state, _count }) => ({ state: state as TaskState, started: _count.startedAt > 0 }));
      const state = runStateOf(tasks, cancelledBy !== null);
      const endedAt = tasks.some((task) => isOpenTask(task.state)) ? null : new Date();
      if (!endedAt && state === before) continue;
      await prisma.run.updateMany({ where: { id, cancelledBy, endedAt: null }, data: { state, endedAt } });
    }
  }

  private presenceOf(hostId: string): Presence {
    const host = this.parts.fleet.host(hostId);
    return {
      online: host?.online ?? false,
      lastSeenAt: host?.summary.lastSeenAt ?? 0,
      retired: Boolean(host?.row.retiredAt),
      inMaintenance: this.parts.isInMaintenance(hostId),
    };
  }

  /** Only while the lease still stands: this hub may have been stalled since it took it. */
  private async write(tasks: StoredTask[], next: Task[]): Promise<void> {
    const changes = tasks.flatMap((before, index) => {
      const after = next[index] ?? before;
      const { id, state, reason, allowHeavy, overdue, started } = after;
      const ended = !isOpenTask(state);
      const hasChanged = isNews(before, after) || state !== before.state || reason !== before.reason;
      // An agent that comes back with a task asks about it unprompted.
      const news = isNews(before, after) && (!ended || this.presenceOf(before.hostId).online);
      return hasChanged
        ? { id, state, reason, heavy: allowHeavy, overdue, started, ended, news, seen: before.revision }
        : [];
    });
    if (changes.length === 0) return;
    const now = new Date();
    await this.parts.store.prisma.$executeRaw`
      UPDATE run_tasks SET
        state = next.state, reason = next.reason, allow_heavy = next.heavy, overdue = next.overdue,
        has_news = has_news OR next.news, revision = revision + 1,
        started_at = coalesce(started_at, CASE WHEN next.started THEN ${now}::timestamptz END),
        ended_at = CASE WHEN next.ended THEN ${now}::timestamptz END
      FROM jsonb_to_recordset(${JSON.stringify(changes)}::jsonb) AS next (
        id text, state text, reason text, heavy boolean, overdue boolean, started boolean, ended boolean,
        news boolean, seen integer
      )
      WHERE run_tasks.id = next.id AND revision = next.seen AND EXISTS (
        SELECT FROM leases WHERE name = ${LEASE.name} AND holder = ${this.parts.hubId} AND expires_at > now()
      )`;
  }
}
