import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "@warpwatch/model";
import { backUp, type DailyBackup, dailyBackupPath, dailyBackupsIn, type Store } from "@warpwatch/store";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";

const LOOK_SECONDS = 10;
const DAY_MS = 86_400_000;
/** A fleet has its first backup once it is this old. */
const SETTLING_MS = 600_000;
const RETRY_MS = 3_600_000;

interface Parts {
  store: Store;
  log: Log;
  packageRoot: string;
  keepBackups?: number;
}

/** Keeps a backup of the embedded database for each of the last few days. docs/backup.md has the rules. */
export class DailyBackups {
  /** Why the last one failed. */
  problem: string | null = null;
  private failedAt = Number.NEGATIVE_INFINITY;
  private readonly stopping = new AbortController();
  private rounds: Repeating | undefined;

  constructor(private readonly parts: Parts) {}

  start(): void {
    const { store, keepBackups, log } = this.parts;
    if (store.dataFolder === null || !keepBackups) return;
    this.rounds = repeat("see whether a backup is due", LOOK_SECONDS, log, () => this.makeIfDue(new Date()));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.rounds?.stop();
  }

  async latest(): Promise<DailyBackup | null> {
    const { dataFolder } = this.parts.store;
    return (dataFolder && (await dailyBackupsIn(dataFolder))[0]) || null;
  }

  /** The files themselves say when one is due, so that neither downtime nor restarts put it off. */
  async makeIfDue(now: Date): Promise<void> {
    const { store, log, packageRoot, keepBackups = 0 } = this.parts;
    const { dataFolder } = store;
    const isWithin = (span: number, time: number): boolean => time <= now.getTime() && now.getTime() - time < span;
    if (dataFolder === null || isWithin(RETRY_MS, this.failedAt)) return;
    // One dated ahead was made by a wrong clock, and must not push out newer ones.
    const earlier = (await dailyBackupsIn(dataFolder)).filter(({ at }) => at <= now);
    if (earlier.some(({ at }) => isWithin(DAY_MS, at.getTime()))) return;
    const founded = (await store.prisma.host.aggregate({ _min: { enrolledAt: true } }))._min.enrolledAt;
    if (founded === null || isWithin(SETTLING_MS, founded.getTime())) return;
    try {
      const path = dailyBackupPath(dataFolder, now);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      const { bytes } = await backUp({ dataFolder, packageRoot, log, signal: this.stopping.signal }, path);
      // One from before every host of today is of a fleet that was lost, and may be all that is left of it.
      const ofThisFleet = earlier.filter(({ at }) => at >= founded);
      for (const old of ofThisFleet.slice(keepBackups - 1)) await rm(old.path, { force: true });
      this.problem = null;
      log.info({ path, bytes }, "Made the daily backup");
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      this.problem = messageOf(error);
      this.failedAt = now.getTime();
      log.error({ cause: this.problem }, "could not make the daily backup; will try again in an hour");
    }
  }
}
