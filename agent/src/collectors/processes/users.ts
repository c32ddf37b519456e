import { join, resolve } from "node:path";
import { type Lane, loadAddon } from "../../addon";
import { textOrNull } from "../collector";
import { readWhole } from "../files";
import { askLanes } from "../lanes";
import type { Tick } from "../timing";

const KEEP_SECONDS = 600;

/** User names from the system's name service, which may be slow or down. */
export class UserNames {
  private readonly names = new Map<string, { name: string; at: number }>();
  private lane?: Lane<(string | null)[]>;
  private asked: string[] = [];

  constructor(private readonly root: string) {}

  /** Null until the name service has answered; the number itself for a user that it does not know. */
  of(uid: string): string | null {
    return this.names.get(uid)?.name ?? null;
  }

  /** Looks up those that are new or old, and forgets all others. */
  async refresh(uids: Set<string>, { now, deadline }: Tick): Promise<void> {
    for (const uid of this.names.keys()) if (!uids.has(uid)) this.names.delete(uid);
    if (this.lane?.isBusy()) return;
    this.takeAnswer(now);
    this.asked = [...uids].filter((uid) => now - (this.names.get(uid)?.at ?? -Infinity) > KEEP_SECONDS);
    if (this.asked.length === 0) return;
    this.lane ??= loadAddon().openUserLane();
    await askLanes([{ lane: this.lane, question: this.asked }], deadline);
    this.takeAnswer(now);
  }

  isWaiting(): boolean {
    return this.asked.length > 0;
  }

  close(): void {
    this.lane?.close();
  }

  private takeAnswer(now: number): void {
    const answers = this.lane?.take();
    if (!answers) return;
    // The name service knows nothing of another root's accounts.
    const accounts = resolve(this.root) === "/" ? null : readWhole(join(this.root, "etc/passwd"));
    this.asked.forEach((uid, position) => {
      const listed = accounts?.match(new RegExp(`^([^:\\n]+):[^:\\n]*:${uid}:`, "m"))?.[1];
      this.names.set(uid, { name: textOrNull(listed ?? answers[position]) ?? this.of(uid) ?? uid, at: now });
    });
    this.asked = [];
  }
}
