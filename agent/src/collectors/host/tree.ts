import { closeSync, constants, lstatSync, opendirSync, openSync, readSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { readLink } from "../files";

const MAX_SYMLINKS = 40;
const MAX_ENTRIES = 20_000;
const PIECE_BYTES = 65_536;
/** Longer than any line that is looked for. */
const OVERLAP_BYTES = 512;

/** Installed files as seen from `root`. No symlink leads out of it, and only regular files are opened. */
export class Tree {
  private readonly piece = Buffer.allocUnsafeSlow(PIECE_BYTES);

  constructor(private readonly root: string) {}

  /** The path after symlinks, as the host itself would name it. Null when there is nothing there. */
  resolve(path: string): string | null {
    const remaining = path.split("/").filter(Boolean);
    let reached = "/";
    let symlinks = 0;
    for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
      reached = join(reached, name);
      const stats = this.stats(reached);
      if (!stats) return null;
      if (!stats.isSymbolicLink()) continue;
      const target = readLink(join(this.root, reached));
      if (target === null || ++symlinks > MAX_SYMLINKS) return null;
      remaining.unshift(...target.split("/").filter(Boolean));
      reached = target.startsWith("/") ? "/" : dirname(reached);
    }
    return reached;
  }

  /** `resolve`, for a regular file. */
  file(path: string): string | null {
    const real = this.resolve(path);
    return real && this.stats(real)?.isFile() ? real : null;
  }

  /** A folder's names that match, or null when it cannot be read. */
  list(path: string, pattern = /./): string[] | null {
    const real = this.resolve(path);
    if (!real) return null;
    try {
      const folder = opendirSync(join(this.root, real));
      try {
        const names: string[] = [];
        for (let entry = folder.readSync(), seen = 0; entry && seen < MAX_ENTRIES; entry = folder.readSync(), seen++) {
          if (pattern.test(entry.name)) names.push(entry.name);
        }
        return names.sort();
      } finally {
        folder.closeSync();
      }
    } catch {
      return null;
    }
  }

  /** The paths below `folder` whose names match a pattern for each level, at most `limit` on each. */
  glob(folder: string, levels: (RegExp | string)[], limit: number): string[] {
    const below = (paths: string[], level: RegExp | string): string[] =>
      paths
        .flatMap((path) =>
          (typeof level === "string" ? [level] : (this.list(path, level) ?? [])).map((name) => join(path, name)),
        )
        .slice(0, limit);
    return levels.reduce(below, [folder]);
  }

  /** The pattern's first group within a file's first `maxBytes`. Null when it is not there; undefined when unreadable. */
  find(path: string, pattern: RegExp, maxBytes: number = PIECE_BYTES): string | null | undefined {
    const real = this.file(path);
    if (!real) return undefined;
    let descriptor: number | undefined;
    try {
      // It may have become a FIFO since.
      descriptor = openSync(join(this.root, real), constants.O_RDONLY | constants.O_NONBLOCK);
      for (let position = 0; position < maxBytes; position += PIECE_BYTES - OVERLAP_BYTES) {
        const length = readSync(descriptor, this.piece, 0, PIECE_BYTES, position);
        const found = pattern.exec(this.piece.toString("utf8", 0, length))?.[1];
        if (found !== undefined) return found;
        if (length < PIECE_BYTES) break;
      }
      return null;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  private stats(path: string): Stats | undefined {
    try {
      return lstatSync(join(this.root, path), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }
}
