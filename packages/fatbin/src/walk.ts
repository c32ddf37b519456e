import type { Dirent } from "node:fs";
import { readdir, stat, statfs } from "node:fs/promises";
import { overLimit } from "./errors";

export interface WalkOptions {
  /** Files, folders and links together. */
  mostEntries: number;
  /** Hears of each folder that cannot be listed, and of the limit. */
  onError(path: Buffer, error: unknown): void;
}

/** procfs and sysfs, where reading a file can act on the machine. */
const KERNEL_FILESYSTEMS = [0x9fa0, 0x62656572];

/** Names are bytes, a character each, since not all are UTF-8. */
const bytesOf = (path: string): Buffer => Buffer.from(path, "latin1");

/** Lists each folder once, however many links lead to it. */
class Folders {
  private readonly seen = new Set<string>();
  private readonly isKernels = new Map<bigint, boolean>();

  async list(path: Buffer): Promise<Dirent[]> {
    const { dev, ino } = await stat(path, { bigint: true });
    if (this.seen.has(`${dev}:${ino}`)) return [];
    this.seen.add(`${dev}:${ino}`);
    if (!this.isKernels.has(dev)) this.isKernels.set(dev, KERNEL_FILESYSTEMS.includes((await statfs(path)).type));
    if (this.isKernels.get(dev)) return [];
    const entries = await readdir(path, { withFileTypes: true, encoding: "latin1" });
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}

/** The regular files under a folder. Links are followed last, so that a file comes first under its own name. */
export async function* walk(root: string, { mostEntries, onError }: WalkOptions): AsyncGenerator<Buffer> {
  const folders = new Folders();
  const unlisted = [Buffer.from(root).toString("latin1")];
  const links: string[] = [];
  let count = 0;
  for (let nextLink = 0; unlisted.length > 0 || nextLink < links.length; ) {
    const folder = unlisted.pop();
    if (folder === undefined) {
      const link = links[nextLink++] ?? "";
      // One that leads nowhere hides no code.
      const target = await stat(bytesOf(link)).catch(() => null);
      if (target?.isFile()) yield bytesOf(link);
      if (target?.isDirectory()) unlisted.push(link);
      continue;
    }
    const entries = await folders.list(bytesOf(folder)).catch((error) => onError(bytesOf(folder), error));
    for (const entry of entries ?? []) {
      if (++count > mostEntries) return onError(Buffer.from(root), overLimit(mostEntries, "entries"));
      const path = `${folder.replace(/\/$/, "")}/${entry.name}`;
      if (entry.isFile()) yield bytesOf(path);
      else if (entry.isDirectory()) unlisted.push(path);
      else if (entry.isSymbolicLink()) links.push(path);
    }
  }
}
