import { closeSync, fdatasync, openSync, writeFileSync } from "node:fs";
import { PRIVATE_FILE } from "../files";
import { type Entry, type Layouts, layouts } from "./minute";
import { NumberedFiles } from "./numbered-files";
import { encodeRecord, readRecords } from "./records";

const ENTRIES_BETWEEN_SYNCS = 15;

export interface Recovered {
  name: number;
  layouts: Layouts;
  entries: Entry[];
  damaged: number;
}

/** The samples that are not in a segment yet: a file per minute, a record per second. */
export class Journal {
  readonly files: NumberedFiles;
  /** The size of the largest file so far. */
  peakBytes = 0;
  private open: { name: number; fd: number; entries: number; bytes: number } | null = null;

  constructor(folder: string) {
    this.files = new NumberedFiles(folder, ".journal");
  }

  append(name: number, entry: Entry): void {
    if (this.open?.name !== name) this.close();
    this.open ??= { name, fd: openSync(this.files.pathOf(name), "a", PRIVATE_FILE), entries: 0, bytes: 0 };
    const file = this.open;
    // The layouts let a release with other metrics read what this one left.
    const text = (file.entries === 0 ? encodeRecord({ layouts }) : "") + encodeRecord(entry);
    writeFileSync(file.fd, text);
    file.bytes += text.length;
    this.peakBytes = Math.max(this.peakBytes, file.bytes);
    // Only a power cut needs this. A disk that fails it also fails the next write, which is reported.
    if (++file.entries % ENTRIES_BETWEEN_SYNCS === 0) fdatasync(file.fd, () => {});
  }

  read(name: number): Recovered {
    const recovered: Recovered = { name, layouts, entries: [], damaged: 0 };
    for (const record of readRecords<Entry | { layouts: Layouts }>(this.files.pathOf(name))) {
      if (record === null) recovered.damaged++;
      else if ("layouts" in record) recovered.layouts = record.layouts;
      else recovered.entries.push(record);
    }
    return recovered;
  }

  remove(name: number): void {
    if (this.open?.name === name) this.close();
    this.files.remove(name);
  }

  private close(): void {
    const file = this.open;
    this.open = null;
    try {
      if (file) closeSync(file.fd);
    } catch {
      // NFS reports a failed write here. The samples are still in memory, on their way to a segment.
    }
  }
}
