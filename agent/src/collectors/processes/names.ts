import { join } from "node:path";
import { type GpuProcess, limits, printable } from "@warpwatch/model";
import { type Lane, loadAddon } from "../../addon";
import { askLanes } from "../lanes";
import { Chore, type Tick } from "../timing";
import { holdsGpu, showsHostPids } from "./namespace";
import { redactCommand } from "./redact";
import { UserNames } from "./users";

/** How often pids are checked for reuse while the driver's lists stay exactly the same. */
const CHECK_SECONDS = 15;
/** Programs retitle themselves and change users, so even a known process is read again. */
const KEEP_SECONDS = 60;
/** Bounds the memory and the time that one second spends on new processes. */
const BATCH = 256;
/** A longer command line may have been cut, perhaps in the middle of a secret. */
const WHOLE_LENGTH = 4096;

interface Known {
  /** Differs for another process with the same pid. */
  life: string;
  uid: string | null;
  command: string | null;
  at: number;
}

const nameIn = (stat: string): string => stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")"));

/** The start time and the name, which changes when the process runs another program. */
function lifeOf(stat: string | null | undefined): string {
  const START_TIME = 19;
  return stat ? `${stat.slice(stat.lastIndexOf(")") + 2).split(" ")[START_TIME]} ${nameIn(stat)}` : "";
}

function commandOf(line: string | null | undefined, stat: string | null | undefined): string | null {
  const words = (line ?? "").split("\0").filter(Boolean);
  if (line && line.length > WHOLE_LENGTH && !line.endsWith("\0")) {
    const last = words.pop() ?? "";
    words.push(`${last.slice(0, last.lastIndexOf(" ") + 1)}…`);
  }
  if (words.length === 0 && stat) words.push(nameIn(stat));
  return printable(redactCommand(words), limits.commandLength) || null;
}

/** Who runs each of the GPUs' processes, and with what command. */
export class ProcessNames {
  private readonly known = new Map<number, Known>();
  private readonly users: UserNames;
  private readonly chore = new Chore(CHECK_SECONDS);
  private readonly proc: string;
  private readonly hostPids: boolean;
  private lane?: Lane<(string | null)[]>;
  private pids: number[] = [];

  constructor(root: string) {
    this.users = new UserNames(root);
    this.proc = join(root, "proc");
    this.hostPids = showsHostPids(root);
  }

  of(pid: number): Pick<GpuProcess, "user" | "command"> {
    const { uid, command = null } = this.known.get(pid) ?? {};
    return { user: uid ? this.users.of(uid) : null, command };
  }

  watch(pids: number[]): void {
    const wanted = new Set(pids);
    for (const pid of this.known.keys()) if (!wanted.has(pid)) this.known.delete(pid);
    this.pids = [...wanted];
    this.chore.reset();
  }

  /** True when a name may have changed. */
  async refresh(tick: Tick): Promise<boolean> {
    if (this.pids.length === 0 || !this.chore.isDue(tick.now)) return false;
    try {
      await this.readProcesses(tick);
      await this.users.refresh(new Set([...this.known.values()].flatMap(({ uid }) => uid ?? [])), tick);
    } catch {
      // No thread could be started. Processes stay unnamed until one can.
    }
    if (this.known.size === this.pids.length && !this.users.isWaiting()) this.chore.done(tick.now);
    return true;
  }

  close(): void {
    this.lane?.close();
    this.users.close();
  }

  private async readProcesses(tick: Tick): Promise<void> {
    const stats = await this.read(this.pids, ["stat"], tick);
    if (!stats) return;
    const lives = new Map(this.pids.map((pid, position) => [pid, lifeOf(stats[position])]));
    for (const [pid, { life }] of this.known) if (lives.get(pid) !== life) this.known.delete(pid);

    const readAt = (pid: number): number => this.known.get(pid)?.at ?? -Infinity;
    const due = this.pids.filter((pid) => tick.now - readAt(pid) > KEEP_SECONDS).slice(0, BATCH);
    // stat comes last, to show that the other two were of the same process.
    const texts = await this.read(due, ["status", "cmdline", "stat"], tick);
    if (!texts) return;
    due.forEach((pid, position) => {
      const [status, line, stat] = texts.slice(3 * position, 3 * position + 3);
      const life = lifeOf(stat);
      if (life !== lives.get(pid)) return;
      const named = this.isTheDrivers(pid);
      const uid = (named && status?.match(/^Uid:\s+(\d+)/m)?.[1]) || null;
      this.known.set(pid, { life, uid, command: named ? commandOf(line, stat) : null, at: tick.now });
    });
  }

  /** Inside a container the driver's pid may be the host's, and belong to some other process here. */
  private isTheDrivers(pid: number): boolean {
    return this.hostPids || (pid !== process.pid && holdsGpu(`${this.proc}/${pid}`));
  }

  private async read(pids: number[], files: string[], { deadline }: Tick): Promise<(string | null)[] | undefined> {
    this.lane ??= loadAddon().openFileLane();
    if (pids.length === 0 || this.lane.isBusy()) return undefined;
    const question = pids.flatMap((pid) => files.map((file) => `${this.proc}/${pid}/${file}`));
    await askLanes([{ lane: this.lane, question }], deadline);
    return this.lane.take();
  }
}
