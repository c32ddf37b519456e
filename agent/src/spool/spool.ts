import { randomUUID } from "node:crypto";
import { emptyLedger, type Ledger, messageOf } from "@warpwatch/model";
import { type Exchange, Timeline } from "../clock";
import type { Notices } from "../notices";
import { Drops } from "./drops";
import type { SpoolFolder } from "./folder";
import { type Batch, bytesOf, type Entry, Minute, type NewEvent, shifted } from "./minute";
import { withXidsOf, type XidMark } from "./xid-mark";

const HELD_BYTES = 4 * 2 ** 20;

export interface SpoolOptions {
  /** Without one, batches stay in memory until the hub has them. */
  folder: SpoolFolder | null;
  /** See Timeline. */
  phase: number;
  notices: Notices;
}

/** A host's samples and events, in the order of their positions, until and after the hub has them. */
export class Spool {
  id: string;
  readonly timeline: Timeline;
  private readonly folder: SpoolFolder | null;
  private readonly notices: Notices;
  private readonly drops: Drops;
  private readonly knownDamage = new Set<number>();
  private minutes: Minute[] = [];
  /** Batches that are in no segment. All come after those that are. */
  private readonly held: { batch: Batch; journal: number }[] = [];
  private sealedLedger: Ledger;
  private lastXid: XidMark | undefined;
  private nextPosition: number;
  private acknowledged: number;
  /** The hub cannot have got a later position from this spool. */
  private highestGiven: number;
  private saving: Promise<void> = Promise.resolve();

  constructor({ folder, phase, notices }: SpoolOptions) {
    this.folder = folder;
    this.notices = notices;
    this.drops = new Drops(notices);
    this.id = folder?.header?.id ?? randomUUID();
    this.acknowledged = folder?.header?.acknowledged ?? 0;
    this.sealedLedger = folder?.header?.ledger ?? emptyLedger;
    this.lastXid = folder?.lastXid();
    this.timeline = new Timeline(phase, folder?.header?.timeline);
    this.nextPosition = folder?.firstPosition ?? 1;
    this.highestGiven = this.nextPosition - 1;
    if (folder) this.recover(folder);
  }

  /** How often this process has dropped samples that the hub lacks, for want of room. */
  get dropCount(): number {
    return this.drops.forRoom;
  }

  /** The ledger that goes with the events recorded so far. */
  get ledger(): Ledger {
    return this.minutes.findLast(({ ledger }) => ledger)?.ledger ?? this.sealedLedger;
  }

  /** Replaces the ledger without an event. */
  set ledger(ledger: Ledger) {
    this.sealedLedger = ledger;
    for (const minute of this.minutes) minute.ledger = undefined;
  }

  /** When it returns, the entry survives the end of the process, unless the disk refused it. */
  record({ stamp, host, gpus, events, ledger }: Entry<NewEvent>): void {
    const numbered = [...events, ...this.drops.takeEvents()].map((event) => ({
      ...event,
      sequence: this.nextPosition++,
      second: stamp.second,
    }));
    const entry = { stamp, host, gpus, events: numbered, ledger };
    let minute = this.minutes.at(-1);
    if (!minute?.takes(stamp)) {
      minute = new Minute(this.nextPosition++, stamp);
      this.minutes.push(minute);
    }
    minute.add(entry);
    this.lastXid = withXidsOf(this.lastXid, entry);
    const { journal } = minute;
    this.write((folder) => folder.journal.append(journal, entry));
  }

  /** Turns finished minutes, or the open one too, into batches that can be read. */
  seal(which: "finished" | "all"): Batch[] {
    return this.keep(this.minutes.splice(0, this.minutes.length - (which === "all" ? 0 : 1)));
  }

  /** The usage in the minutes that are not sealed yet, where it stays. */
  openUsage(): Batch[] {
    return this.minutes.map((minute) => minute.usageSoFar()).filter(({ events }) => events.length > 0);
  }

  /** Adds minutes as batches. */
  keep(minutes: Minute[]): Batch[] {
    if (minutes.length === 0) return [];
    const sealed = minutes.map((minute) => ({ batch: minute.toBatch(this.nextPosition++), journal: minute.journal }));
    this.held.push(...sealed);
    for (const { ledger } of minutes) if (ledger) this.sealedLedger = ledger;
    this.shelve();
    return sealed.map(({ batch }) => batch);
  }

  /** The next few batches after a position; none when there are no more. */
  read(after: number): Batch[] {
    const { batches, damaged } = this.folder?.segments.readAfter(after) ?? { batches: [], damaged: [] };
    for (const segment of damaged) {
      if (!this.knownDamage.has(segment)) this.drops.add("damaged", null);
      this.knownDamage.add(segment);
    }
    const found = batches.length > 0 ? batches : this.held.map(({ batch }) => batch);
    this.highestGiven = Math.max(this.highestGiven, found.at(-1)?.position ?? 0);
    return found.filter(({ position }) => position > after);
  }

  /** A batch as the hub gets it. Call it only after `synchronise`. */
  onHubClock(batch: Batch): Batch {
    return shifted(batch, this.timeline.shiftOf(batch.stamp));
  }

  /** Resolves once the seconds that the exchange fixes would be the same after a crash. */
  async synchronise(exchange: Exchange): Promise<void> {
    const isFirst = this.timeline.state.clock?.bootId !== exchange.answered.bootId;
    this.timeline.synchronise(exchange);
    if (isFirst) await this.save();
  }

  acknowledge(through: number): void {
    this.acknowledged = through;
    while (this.held[0] && this.held[0].batch.position <= through) this.release();
  }

  /**
   * Takes the hub's word on what it has. False when it knows positions that this spool has yet to give, as after
   * the host was restored from a snapshot: the spool then has a new id, under which everything is sent again.
   */
  resumeFrom(storedThrough: number): boolean {
    const possible = storedThrough <= this.highestGiven;
    if (!possible) this.id = randomUUID();
    this.acknowledge(possible ? storedThrough : 0);
    return possible;
  }

  async close(): Promise<void> {
    this.seal("all");
    await this.save();
    const unsent = this.held.map(({ batch }) => batch);
    if (this.folder) this.drops.addBatches("unwritable", unsent);
  }

  private recover(folder: SpoolFolder): void {
    this.write(() => folder.segments.begin(this.nextPosition));
    for (const name of folder.journal.files.list()) {
      const { layouts, entries, damaged } = folder.journal.read(name);
      if (damaged > 0) this.drops.add("damaged", damaged);
      if (!entries[0]) {
        folder.journal.remove(name);
        continue;
      }
      const minute = new Minute(name, entries[0].stamp, layouts);
      for (const entry of entries) {
        minute.add(entry);
        this.timeline.recall(entry.stamp);
      }
      this.minutes.push(minute);
    }
    if (this.seal("all").length === 0) this.shelve();
  }

  /** Moves held batches to the disk, and keeps both disk and memory within their bounds. */
  private shelve(): void {
    const journals: number[] = [];
    for (const { batch, journal } of [...this.held]) {
      if (!this.write((folder) => folder.segments.append(batch))) break;
      this.held.shift();
      journals.push(journal);
    }
    if (journals.length > 0) this.notices.clear("spool", "The spool can be written again.");
    // On a full disk, what the hub lacks is worth more than what it has.
    if (this.held.length > 0) this.folder?.segments.evict((batches) => this.unsent(batches).length === 0);
    for (const evicted of this.folder?.trim() ?? []) this.drops.addBatches("full", this.unsent(evicted));
    let bytes = this.held.reduce((sum, { batch }) => sum + bytesOf(batch), 0);
    while (this.held[0] && bytes > HELD_BYTES) {
      bytes -= bytesOf(this.held[0].batch);
      this.drops.addBatches(this.folder ? "unwritable" : "full", [this.held[0].batch]);
      this.release();
    }
    void this.save(journals);
  }

  private release(): void {
    const oldest = this.held.shift();
    if (oldest) this.folder?.journal.remove(oldest.journal);
  }

  private unsent(batches: Batch[]): Batch[] {
    return batches.filter(({ position }) => position > this.acknowledged);
  }

  /** Saves the header and syncs the segments, after which these journals have done their job. */
  private save(journals: number[] = []): Promise<void> {
    const { folder } = this;
    if (!folder) return this.saving;
    this.saving = this.saving.then(async () => {
      const { id, acknowledged, sealedLedger: ledger, lastXid } = this;
      const header = { id, acknowledged, timeline: this.timeline.state, ledger, lastXid };
      await folder.save(header).catch((error) => this.reportUnwritable(folder, error));
      for (const journal of journals) folder.journal.remove(journal);
    });
    return this.saving;
  }

  private write(action: (folder: SpoolFolder) => void): boolean {
    if (!this.folder) return false;
    try {
      action(this.folder);
      return true;
    } catch (error) {
      this.reportUnwritable(this.folder, error);
      return false;
    }
  }

  private reportUnwritable({ path }: SpoolFolder, error: unknown): void {
    const text = `Cannot write the spool in ${path} (${messageOf(error)}). Samples wait in memory until the hub has them; make room on that disk, or choose another with --state.`;
    this.notices.raise("spool", text, "unwritable");
  }
}
