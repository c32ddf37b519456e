import { type Privacy, privacySchema, type Role, roleAllows } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";

const KEY = "privacy";
/** How soon another hub's change holds here. */
const RELOAD_SECONDS = 3;
const WHY = "An admin has hidden commands from viewers.";
const PROGRAM_PLACES = [
  // A finding or a probe's result: "python (pid 7, ada)".
  /(?<=^|\s)(?:a process|\S+)(?= \(pid \d)/,
  // An Xid's finding: "in python, pid 7".
  /(?<= in )[^,]{1,255}(?=, pid \d)/,
  // The kernel's line for an Xid: "pid=7, name=python".
  /(?<=pid=\S{1,16}, name=)[^,]*/,
];
const PROGRAM = new RegExp(PROGRAM_PLACES.map(({ source }) => source).join("|"), "g");

/** A replacer for `JSON.stringify`. It goes by shape, so that a new route is covered without knowing of it. */
export function withoutCommands(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.includes("pid") ? value.replace(PROGRAM, "a process") : value;
  if (typeof value !== "object" || value === null) return value;
  // An Xid, or the readings of its finding.
  if ("process" in value && "pid" in value) return { ...value, process: null };
  // Findings have a `command` too, which is their fix; only processes and jobs have a user beside it.
  if (!("command" in value && "user" in value)) return value;
  return { ...value, command: null, ...("environment" in value && { environment: null, hidden: WHY }) };
}

/** Who may see processes' commands and environments. The REST API and the live socket ask it of every answer. */
export class CommandPrivacy {
  private setting: Privacy = { hideCommandsFromViewers: false };
  private saves = 0;
  private reloads: Repeating | undefined;

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {}

  async start(): Promise<void> {
    await this.load();
    this.reloads = repeat("read who may see commands", RELOAD_SECONDS, this.log, () => this.load());
  }

  async stop(): Promise<void> {
    await this.reloads?.stop();
  }

  current(): Privacy {
    return this.setting;
  }

  async set(value: Privacy): Promise<void> {
    await this.store.prisma.setting.upsert({ where: { key: KEY }, create: { key: KEY, value }, update: { value } });
    this.saves++;
    this.setting = value;
  }

  /** Someone who is not signed in, as at a wall display, counts as a viewer. */
  hidesFrom(role: Role | undefined): boolean {
    return this.setting.hideCommandsFromViewers && !roleAllows(role ?? "viewer", "operator");
  }

  jsonFor(role: Role | undefined, answer: unknown): string {
    return JSON.stringify(answer, this.hidesFrom(role) ? withoutCommands : undefined);
  }

  shownTo<Answer>(role: Role | undefined, answer: Answer): Answer {
    return answer !== undefined && this.hidesFrom(role) ? JSON.parse(this.jsonFor(role, answer)) : answer;
  }

  /** For a download, which the REST API passes on unread. */
  async *pagesShownTo<Page>(role: Role, pages: AsyncIterable<Page>): AsyncGenerator<Page> {
    for await (const page of pages) yield this.shownTo(role, page);
  }

  async load(): Promise<void> {
    const { saves } = this;
    const row = await this.store.prisma.setting.findUnique({ where: { key: KEY } });
    // A read that began before a save must not undo it.
    if (row && saves === this.saves) this.setting = privacySchema.parse(row.value);
  }
}
