import { join } from "node:path";
import type { GpuProcess } from "@warpwatch/model";
import { type Lane, loadAddon } from "../../addon";
import type { TextOrErrno } from "../../addon/drm";
import { askLanes } from "../lanes";
import { Chore, type Soon, type Tick } from "../timing";
import { type Description, describe, lifeOf, PROCESS_FILES } from "./description";
import { ALLOWED_VARIABLES } from "./environment";
import { hidden, omitsOthers } from "./hidden";
import { holdsGpu, showsHostPids } from "./namespace";
import { UserNames } from "./users";

/** How often pids are checked for reuse while the driver's lists stay exactly the same. */
const CHECK_SECONDS = 15;
/** Programs retitle themselves and change users, so even a known process is read again. */
const KEEP_SECONDS = 60;
/** Bounds the memory and the time that one second spends on new processes. */
const BATCH = 256;

interface Known {
  /** Differs for another process with the same pid. */
  life: string;
  description: Description;
  at: number;
}

/** Who runs each of the GPUs' processes, with what command, and as part of what. */
export class ProcessNames {
  private readonly known = new Map<number, Known>();
  private readonly users: UserNames;
  private readonly chore = new Chore(CHECK_SECONDS);
  private readonly proc: string;
  private readonly hostPids: boolean;
  private lane?: Lane<TextOrErrno[]>;
  private pids: number[] = [];
  private foundInProc = new Set<number>();

  constructor(private readonly root: string) {
    this.users = new UserNames(root);
    this.proc = join(root, "proc");
    this.hostPids = showsHostPids(root);
  }

  of(pid: number): Partial<GpuProcess> {
    const { uid, ...description } = this.known.get(pid)?.description ?? {};
    return { ...description, user: uid ? this.users.of(uid) : null };
  }

  /** `foundInProc` are those of `pids` that came from no driver, and so cannot be of another namespace. */
  watch(pids: number[], foundInProc: number[]): void {
    const wanted = new Set(pids);
    this.foundInProc = new Set(foundInProc);
    for (const pid of this.known.keys()) if (!wanted.has(pid)) this.known.delete(pid);
    this.pids = [...wanted];
    if (this.known.size < wanted.size) this.chore.reset();
  }

  /** True when a name may have changed. */
  refresh(tick: Tick): Soon<boolean> {
    return this.pids.length > 0 && this.chore.isDue(tick.now) && this.readNames(tick).then(() => true);
  }

  close(): void {
    this.lane?.close();
    this.users.close();
  }

  private async readNames(tick: Tick): Promise<void> {
    try {
      await this.readProcesses(tick);
      const uids = [...this.known.values()].flatMap(({ description }) => description.uid ?? []);
      await this.users.refresh(new Set(uids), tick);
    } catch {
      // No thread could be started. Processes stay unnamed until one can.
    }
    if (this.known.size === this.pids.length && !this.users.isWaiting()) this.chore.done(tick.now);
  }

  private async readProcesses(tick: Tick): Promise<void> {
    const stats = await this.read(this.pids, ["stat"], tick);
    if (!stats) return;
    const lives = new Map(this.pids.map((pid, position) => [pid, lifeOf(stats[position])]));
    for (const [pid, { life }] of this.known) if (lives.get(pid) !== life) this.known.delete(pid);

    const readAt = (pid: number): number => this.known.get(pid)?.at ?? -Infinity;
    const due = this.pids.filter((pid) => tick.now - readAt(pid) > KEEP_SECONDS).slice(0, BATCH);
    const all = await this.read(due, PROCESS_FILES, tick);
    if (!all) return;
    const mayBeHidden = omitsOthers(this.root);
    for (const pid of due) {
      const answers = all.splice(0, PROCESS_FILES.length);
      const life = lifeOf(answers.at(-1));
      if (life !== lives.get(pid)) continue;
      const description = this.isLocal(pid)
        ? describe(this.root, answers, mayBeHidden)
        : { hidden: hidden.byContainer };
      this.known.set(pid, { life, description, at: tick.now });
    }
  }

  /** Inside a container the driver's pid may be the host's, and belong to some other process here. */
  private isLocal(pid: number): boolean {
    return this.hostPids || this.foundInProc.has(pid) || (pid !== process.pid && holdsGpu(`${this.proc}/${pid}`));
  }

  private async read(pids: number[], files: string[], { deadline }: Tick): Promise<TextOrErrno[] | undefined> {
    this.lane ??= loadAddon().openProcessLane(ALLOWED_VARIABLES);
    if (pids.length === 0 || this.lane.isBusy()) return undefined;
    const question = pids.flatMap((pid) => files.map((file) => `${this.proc}/${pid}/${file}`));
    await askLanes([{ lane: this.lane, question }], deadline);
    return this.lane.take();
  }
}
