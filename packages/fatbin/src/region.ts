import { fstatSync, readSync } from "node:fs";
import { overLimit, UnreadableFile } from "./errors";
import { notRegular } from "./open";

const WINDOW_BYTES = 8192;
export const LONGEST_READ = 65_536;
const MOST_HEADERS = 2_000_000;
const MOST_READ_GIB = 8;

/** What reading one file has cost, with all that it holds or names. */
export class Budget {
  private headers = 0;
  private bytes = 0;

  spendHeader(): void {
    if (++this.headers > MOST_HEADERS) throw overLimit(MOST_HEADERS, "sections, members and images");
  }

  spendBytes(count: number): void {
    this.bytes += count;
    if (this.bytes > MOST_READ_GIB * 2 ** 30) throw overLimit(MOST_READ_GIB, "GiB to search");
  }
}

/** One buffer serves every file, so memory does not grow with a file or a folder. */
const buffer = Buffer.allocUnsafeSlow(LONGEST_READ);
const view = new DataView(buffer.buffer);
const window = { file: null as OpenFile | null, start: 0, end: 0 };

interface OpenFile {
  descriptor: number;
  size: number;
  budget: Budget;
}

function load(file: OpenFile, position: number, length: number): void {
  window.file = null;
  const count = readSync(file.descriptor, buffer, 0, Math.max(length, WINDOW_BYTES), position);
  file.budget.spendBytes(count);
  if (count < length) throw new UnreadableFile("It got shorter while it was being read.");
  window.file = file;
  window.start = position;
  window.end = position + count;
}

/** A part of a file, read by position and little-endian. Nothing reaches past its ends. */
export class Region {
  private constructor(
    private readonly file: OpenFile,
    private readonly start: number,
    readonly size: number,
    private readonly name: string,
  ) {}

  static ofFile(descriptor: number, budget: Budget): Region {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw notRegular();
    return new Region({ descriptor, size: stats.size, budget }, 0, stats.size, "the file");
  }

  get budget(): Budget {
    return this.file.budget;
  }

  holds(offset: number, size: number): boolean {
    return offset >= 0 && size >= 0 && offset + size <= this.size;
  }

  /** `name` is for messages, as in "the section table". */
  part(offset: number, size: number, name: string): Region {
    if (!this.holds(offset, size)) throw this.overrun(name);
    return new Region(this.file, this.start + offset, size, name);
  }

  u8(offset: number): number {
    return view.getUint8(this.locate(offset, 1));
  }

  u16(offset: number): number {
    return view.getUint16(this.locate(offset, 2), true);
  }

  u32(offset: number): number {
    return view.getUint32(this.locate(offset, 4), true);
  }

  /** Inexact above 2^53, which is past the end of any file. */
  u64(offset: number): number {
    return Number(view.getBigUint64(this.locate(offset, 8), true));
  }

  /** Up to `length` bytes, which the next read overwrites. */
  peek(offset: number, length: number): Buffer {
    const count = Math.max(0, Math.min(length, this.size - offset));
    const at = this.locate(offset, count);
    return buffer.subarray(at, at + count);
  }

  /** Up to `length` bytes, a character each. */
  text(offset: number, length: number): string {
    return this.peek(offset, length).toString("latin1");
  }

  /** The same, up to a NUL. */
  word(offset: number, length: number): string {
    return this.text(offset, length).split("\0", 1)[0] ?? "";
  }

  /** Brings a range into the buffer, and says where it lies there. */
  private locate(offset: number, length: number): number {
    if (offset < 0 || offset + length > this.size) throw this.overrun("a header");
    const position = this.start + offset;
    if (window.file !== this.file || position < window.start || position + length > window.end) {
      load(this.file, position, length);
    }
    return position - window.start;
  }

  private overrun(name: string): UnreadableFile {
    const fault = this.size === this.file.size ? "truncated or corrupt" : "corrupt";
    return new UnreadableFile(`It is ${fault}: ${name} reaches past the end of ${this.name}.`);
  }
}
