import { randomBytes } from "node:crypto";
import { type FileHandle, open, readdir, realpath, rename, rm, stat, statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BadBackupError, type Source } from "./format";

const CHUNK_BYTES = 2 ** 18;
/** What a backup leaves free for the database, which may be on the same disk. */
const SPARE_BYTES = 128 * 2 ** 20;
const DRAFT = /^\.warpwatch-[\da-f]{12}\.partial$/;
/** A draft that nobody has written to for this long was left by a killed process. */
const ABANDONED_MS = 3_600_000;

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export async function requireRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(folder);
  const needed = bytes + Math.min(SPARE_BYTES, (blocks * bsize) / 10);
  // Some network file systems have no size to report.
  if (blocks === 0 || bavail * bsize >= needed) return;
  throw new Error(`the disk of ${folder} is too full: ${mebibytes(bavail * bsize)} free, ${mebibytes(needed)} needed`);
}

export async function sync(path: string): Promise<void> {
  const file = await open(path, "r");
  await file.sync().finally(() => file.close());
}

/** The paths within a folder, relative to it, each folder before what it holds. */
export async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder, { recursive: true })).sort();
}

/** Writes a file for its owner alone, which gets its name only once it is whole and on disk. Gives its size. */
export async function writeWhole(
  path: string,
  fill: (write: (chunk: Buffer) => Promise<void>) => Promise<void>,
): Promise<number> {
  const target = await realpath(path).catch(() => path);
  if ((await stat(target).catch(() => null))?.isFile() === false) throw new Error("it is not a regular file");
  const folder = dirname(target);
  await clearAbandonedDrafts(folder);
  const draft = join(folder, `.warpwatch-${randomBytes(6).toString("hex")}.partial`);
  const file = await open(draft, "wx", 0o600);
  try {
    let bytes = 0;
    await fill(async (chunk) => {
      await requireRoom(folder, chunk.length);
      await file.appendFile(chunk);
      bytes += chunk.length;
    });
    await file.sync();
    await rename(draft, target);
    await sync(folder);
    return bytes;
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

async function clearAbandonedDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((name) => DRAFT.test(name))) {
    const draft = await stat(join(folder, name)).catch(() => null);
    // In a shared folder it may be someone else's to remove.
    if (draft && Date.now() - draft.mtimeMs > ABANDONED_MS) await rm(join(folder, name)).catch(() => {});
  }
}

/** The file stays open throughout, so what is checked is what is loaded, even if its name is taken meanwhile. */
export async function withSource<Result>(path: string, work: (source: Source) => Promise<Result>): Promise<Result> {
  // Opening a pipe would wait for its writer.
  if (!(await stat(path)).isFile()) throw new BadBackupError("is not a regular file");
  const file = await open(path, "r");
  try {
    return await work({ size: (await file.stat()).size, read: (start, end) => chunksOf(file, start, end) });
  } finally {
    await file.close();
  }
}

async function* chunksOf(file: FileHandle, start: number, end: number): AsyncGenerator<Buffer> {
  for (let position = start; position < end; ) {
    const { buffer, bytesRead } = await file.read({
      buffer: Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position)),
      position,
    });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
