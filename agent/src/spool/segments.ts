import { appendFileSync, statSync, truncateSync } from "node:fs";
import { PRIVATE_FILE, syncPath } from "../files";
import type { Batch } from "./minute";
import { NumberedFiles } from "./numbered-files";
import { encodeRecord, readRecords } from "./records";

const LARGEST_SEGMENT_BYTES = 256 * 1024;
const FEWEST_SEGMENTS = 16;
const DISK_BLOCK_BYTES = 4096;

interface Segment {
  /** No batch in it has a lower position, and none in an earlier segment has this one. */
  first: number;
  bytes: number;
}

export interface Reading {
  batches: Batch[];
  /** The segments in which something that was asked for cannot be read. */
  damaged: number[];
}

/** Finished minutes, in files small enough to read at once and to evict whole. */
export class Segments {
  readonly files: NumberedFiles;
  private segments: Segment[];
  private readonly unsynced = new Set<number>();
  private readonly segmentBytes: number;

  constructor(folder: string, boundBytes: number) {
    this.files = new NumberedFiles(folder, ".segment");
    this.segments = this.files.list().map((first) => ({ first, bytes: statSync(this.files.pathOf(first)).size }));
    this.segmentBytes = Math.min(LARGEST_SEGMENT_BYTES, boundBytes / FEWEST_SEGMENTS);
  }

  get diskBytes(): number {
    return this.segments.reduce((sum, { bytes }) => sum + Math.ceil(bytes / DISK_BLOCK_BYTES) * DISK_BLOCK_BYTES, 0);
  }

  /** Starts a run's first segment. Its name keeps later runs off this run's positions, whatever is torn. */
  begin(first: number): void {
    const empty = this.segments.filter(({ bytes }) => bytes === 0);
    this.segments = [...this.segments.filter(({ bytes }) => bytes > 0), { first, bytes: 0 }];
    appendFileSync(this.files.pathOf(first), "", { mode: PRIVATE_FILE });
    for (const segment of empty) this.files.remove(segment.first);
  }

  append(batch: Batch): void {
    let segment = this.segments.at(-1);
    if (!segment || segment.bytes >= this.segmentBytes) {
      segment = { first: batch.position, bytes: 0 };
      this.segments.push(segment);
    }
    const path = this.files.pathOf(segment.first);
    const record = Buffer.from(encodeRecord(batch));
    try {
      appendFileSync(path, record, { mode: PRIVATE_FILE });
    } catch (error) {
      // Half a record would later pass for a loss.
      if (statSync(path, { throwIfNoEntry: false })) truncateSync(path, segment.bytes);
      throw error;
    }
    segment.bytes += record.length;
    this.unsynced.add(segment.first);
  }

  async sync(): Promise<void> {
    const written = this.segments.filter(({ first }) => this.unsynced.has(first));
    this.unsynced.clear();
    for (const { first } of written) await syncPath(this.files.pathOf(first));
  }

  /** The batches after a position, from the first segment that has any. */
  readAfter(position: number): Reading {
    const damaged: number[] = [];
    const start = this.segments.findLastIndex(({ first }) => first <= position);
    for (const segment of this.segments.slice(Math.max(0, start))) {
      const records = this.read(segment);
      const reached = records.findLastIndex((batch) => batch !== null && batch.position <= position);
      const rest = records.slice(reached + 1);
      // When the batch at `position` is not among the sound ones, the first damaged record is that batch.
      const alreadySent = segment.first <= position && records[reached]?.position !== position ? 1 : 0;
      if (rest.includes(null, alreadySent)) damaged.push(segment.first);
      const batches = rest.filter((batch) => batch !== null);
      if (batches.length > 0) return { batches, damaged };
    }
    return { batches: [], damaged };
  }

  /** Removes the oldest segment if `mayGo` agrees, and gives its batches. The newest always stays. */
  evict(mayGo: (batches: Batch[]) => boolean = () => true): Batch[] | null {
    const [oldest, next] = this.segments;
    if (!oldest || !next) return null;
    const batches = this.read(oldest).filter((batch) => batch !== null);
    if (!mayGo(batches)) return null;
    this.segments.shift();
    this.files.remove(oldest.first);
    return batches;
  }

  private read({ first, bytes }: Segment): (Batch | null)[] {
    return bytes === 0 ? [] : readRecords<Batch>(this.files.pathOf(first));
  }
}
