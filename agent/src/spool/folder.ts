import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { emptyLedger, type Ledger, messageOf, UserError } from "@warpwatch/model";
import type { TimelineState } from "../clock";
import { atomicSaver, PRIVATE_FOLDER, readObject } from "../files";
import { Journal } from "./journal";
import type { Batch, Entry } from "./minute";
import { Segments } from "./segments";
import { withXidsOf, type XidMark } from "./xid-mark";

const SPOOL_VERSION = 1;
export const DEFAULT_SPOOL_MIB = 128;

/** Far more positions than one segment can use up. */
const POSITIONS_BETWEEN_RUNS = 2 ** 20;
/** A finished minute's journal waits beside the open one's. */
const JOURNALS_AT_ONCE = 2;

export interface Header {
  id: string;
  /** Only tells a drop from an eviction: what to send is the hub's word. */
  acknowledged: number;
  timeline: TimelineState;
  /** As of the last sealed minute. */
  ledger: Ledger;
  lastXid?: XidMark;
}

/** A spool's files. */
export class SpoolFolder {
  readonly header: Header | null;
  readonly journal: Journal;
  readonly segments: Segments;
  readonly firstPosition: number;
  private readonly saveFile: (value: object) => Promise<void>;

  constructor(
    readonly path: string,
    private readonly boundBytes: number,
  ) {
    const headerPath = join(path, "spool.json");
    this.saveFile = atomicSaver(headerPath);
    this.journal = new Journal(path);
    try {
      mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
      this.header = readHeader(headerPath);
      this.segments = new Segments(path, boundBytes);
      const newest = [this.segments, this.journal].map(({ files }) => files.list().at(-1) ?? 0);
      this.firstPosition = Math.max(...newest) + POSITIONS_BETWEEN_RUNS;
    } catch (error) {
      throw new UserError(`Cannot use the spool in ${path}: ${messageOf(error)}`);
    }
  }

  /** The seconds that are in no segment yet, oldest first. */
  journalled(): Entry[] {
    return this.journal.files.list().flatMap((name) => this.journal.read(name).entries);
  }

  /** A journal goes only after the header is saved, so that no kill can part an Xid's event from this mark. */
  lastXid(): XidMark | undefined {
    return this.journalled().reduce(withXidsOf, this.header?.lastXid);
  }

  /** Resolves once the header and every appended batch would survive a power cut. */
  async save(header: Header): Promise<void> {
    await Promise.all([this.segments.sync(), this.saveFile({ version: SPOOL_VERSION, ...header })]);
  }

  /** Evicts the oldest batches until the folder is within its bound, and yields them. */
  *trim(): Generator<Batch[]> {
    while (this.segments.diskBytes + JOURNALS_AT_ONCE * this.journal.peakBytes > this.boundBytes) {
      const evicted = this.segments.evict();
      if (!evicted) return;
      yield evicted;
    }
  }
}

function readHeader(path: string): Header | null {
  const { fields: saved, isIntact } = readObject(path);
  if (typeof saved.version === "number" && saved.version > SPOOL_VERSION) {
    throw new Error(`it has format ${saved.version}, from a newer Warpwatch. Upgrade the agent, or remove the folder.`);
  }
  const { id, acknowledged, timeline, ledger, lastXid } = saved as Partial<Header>;
  const whole =
    isIntact && typeof id === "string" && typeof acknowledged === "number" && Array.isArray(timeline?.stretches);
  const hasLedger = ledger?.values && Array.isArray(ledger.gpus);
  return whole ? { id, acknowledged, timeline, ledger: hasLedger ? ledger : emptyLedger, lastXid } : null;
}
