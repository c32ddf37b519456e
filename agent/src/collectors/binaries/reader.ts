import { type FileHandle, stat } from "node:fs/promises";
import { explain, identityOf } from "@warpwatch/fatbin";
import { runChild } from "../../children";
import { codeOf } from "../../files";
import { type DiskWatch, openForChild } from "./disk";
import type { Contents } from "./task";

const FILES_PER_CHILD = 256;
const DEADLINE_SECONDS = 120;
const MOST_CACHED = 16_384;
/** Most files hold nothing, and share this. */
const NOTHING: Contents = { code: [], error: null };
const FOREIGN: Contents = { code: [], error: "It is not a binary.", isForeign: true };

/** A file's name for people, and the way to it from here. */
export interface Wanted {
  path: string;
  route: string | Buffer;
}

interface Located extends Wanted {
  identity: string;
}

export interface Found extends Contents {
  path: string;
  identity: string;
  /** Why the file was not reached, which says nothing about the file itself. */
  obstacle?: "denied" | "missing" | "child";
}

export const isDenied = (error: unknown): boolean => ["EACCES", "EPERM"].includes(codeOf(error) ?? "");

export function unreached(path: string, error: unknown): Found {
  return { path, identity: path, code: [], error: explain(error), obstacle: isDenied(error) ? "denied" : "missing" };
}

/** Whether a file that nobody named has GPU code, or is a binary that was reached and could not be read. */
export function isWorthListing({ code, error, isForeign, obstacle }: Found): boolean {
  return code.length > 0 || (error !== null && !isForeign && obstacle === undefined);
}

/** Has a child read each file once, and remembers the answer until the file changes. */
export class BinaryReader {
  /** The least recently used first. */
  private readonly cache = new Map<string, Contents>();

  constructor(
    private readonly disk: DiskWatch,
    private readonly signal: AbortSignal,
  ) {}

  async read(wanted: Wanted[]): Promise<Found[]> {
    const files: (Located | Found)[] = [];
    for (const file of wanted) {
      this.signal.throwIfAborted();
      files.push(await this.locate(file));
    }
    const unread = new Map<string, Located>();
    for (const file of files) if ("route" in file && !this.cache.has(file.identity)) unread.set(file.identity, file);
    const failures = new Map<string, Found>();
    for (const queue = [...unread.values()]; queue.length > 0; ) {
      await this.readBatch(queue.splice(0, FILES_PER_CHILD), failures);
    }
    const found = files.map((file) => ("route" in file ? (failures.get(file.identity) ?? this.recall(file)) : file));
    for (const identity of this.cache.keys()) if (this.cache.size > MOST_CACHED) this.cache.delete(identity);
    return found;
  }

  private async locate({ path, route }: Wanted): Promise<Located | Found> {
    try {
      return { path, route, identity: identityOf(await this.disk.during(path, stat(route, { bigint: true }))) };
    } catch (error) {
      return unreached(path, error);
    }
  }

  private recall({ path, identity }: Located): Found {
    const contents = this.cache.get(identity) ?? NOTHING;
    this.cache.delete(identity);
    this.cache.set(identity, contents);
    return { path, identity, ...contents };
  }

  private async readBatch(batch: Located[], failures: Map<string, Found>): Promise<void> {
    const opened: (Located & { handle: FileHandle })[] = [];
    for (const file of batch) {
      await this.disk.during(file.path, openForChild(file.route)).then(
        (handle) => opened.push({ ...file, handle }),
        (error) => failures.set(file.identity, unreached(file.path, error)),
      );
    }
    if (opened.length === 0) return;
    const descriptors = opened.map(({ handle }) => handle.fd);
    const options = { descriptors, deadlineSeconds: DEADLINE_SECONDS, lowPriority: true, signal: this.signal };
    const outcome = await runChild("binaries", null, options);
    for (const [position, { path, identity, handle }] of opened.entries()) {
      await this.disk.during(path, handle.close()).catch(() => {});
      if (outcome.state === "ok") this.cache.set(identity, compact(outcome.output[position]));
      else
        failures.set(identity, { path, identity, code: [], error: `The reader ${outcome.detail}.`, obstacle: "child" });
    }
  }
}

function compact(contents = NOTHING): Contents {
  if (contents.isForeign) return FOREIGN;
  return contents.code.length === 0 && contents.error === null ? NOTHING : contents;
}
