import { constants, type Stats } from "node:fs";
import { copyFile, mkdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "../errors";
import { pathsIn, requireRoom } from "./files";

/** A file's times are coarse: one that changed this lately may change again without their showing it. */
const UNSETTLED_MS = 2000;

const markOf = ({ ino, size, ctimeMs }: Stats): string => `${ino} ${size} ${ctimeMs}`;

function unlessGone(error: unknown): null {
  if (hasCode(error, "ENOENT")) return null;
  throw error;
}

/** A copy of a folder that is in use. It is exact after an update during which the original was still. */
export class Mirror {
  /** What has been copied, and how the original looked just before; null if that proves nothing. */
  private copied = new Map<string, string | null>();

  constructor(
    private readonly original: string,
    private readonly copy: string,
  ) {}

  /** Copies only what has changed since the last time. */
  async update(signal?: AbortSignal): Promise<void> {
    await mkdir(this.copy, { recursive: true, mode: 0o700 });
    const before = this.copied;
    const lookedAt = Date.now();
    const entries = await Promise.all(
      (await pathsIn(this.original)).map(async (path) => {
        const stats = await stat(join(this.original, path)).catch(unlessGone);
        return stats ? [{ path, stats }] : [];
      }),
    ).then((found) => found.flat());
    const added = entries.reduce((sum, { path, stats }) => sum + (before.has(path) ? 0 : stats.size), 0);
    await requireRoom(this.copy, added);
    this.copied = new Map();
    for (const { path, stats } of entries) {
      signal?.throwIfAborted();
      if (before.get(path) !== markOf(stats)) await this.copyOne(path, stats);
      this.copied.set(path, lookedAt - stats.ctimeMs > UNSETTLED_MS ? markOf(stats) : null);
    }
    for (const path of before.keys()) {
      if (!this.copied.has(path)) await rm(join(this.copy, path), { recursive: true, force: true });
    }
  }

  private async copyOne(path: string, stats: Stats): Promise<void> {
    const to = join(this.copy, path);
    if (stats.isDirectory()) await mkdir(to, { recursive: true, mode: 0o700 });
    else await copyFile(join(this.original, path), to, constants.COPYFILE_FICLONE).catch(unlessGone);
  }
}
