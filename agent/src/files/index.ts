import { readFileSync } from "node:fs";
import { open, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";

export { requireBuilt } from "./built";

export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | null)?.code;

/** Waits until a file or a folder's entries are on the disk. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

export interface SavedObject {
  fields: Record<string, unknown>;
  /** False when it differs from its checksum. A file without one, as written by hand, is taken at its word. */
  isIntact: boolean;
}

/** Reads a JSON object. It has no fields when the file is absent or holds anything else; other failures throw. */
export function readObject(path: string): SavedObject {
  try {
    const { checksum, ...fields } = { ...JSON.parse(readFileSync(path, "utf8")) };
    return { fields, isIntact: checksum === undefined || checksum === crc32(JSON.stringify(fields)) };
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === "ENOENT") return { fields: {}, isIntact: false };
    throw error;
  }
}

/** Saves to one file, in turn, so that after any crash it holds one whole save. */
export function atomicSaver(path: string): (value: object) => Promise<void> {
  const draft = `${path}.new`;
  const save = async (text: string): Promise<void> => {
    const handle = await open(draft, "w", PRIVATE_FILE);
    try {
      await handle.writeFile(text);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(draft, path);
    await syncPath(dirname(path));
  };
  let previous: Promise<unknown> = Promise.resolve();
  return (value) => {
    // First, so that damage which reaches from it into the rest takes the version along.
    const text = `${JSON.stringify({ checksum: crc32(JSON.stringify(value)), ...value })}\n`;
    const saved = previous.then(() => save(text));
    previous = saved.catch(() => {});
    return saved;
  };
}
