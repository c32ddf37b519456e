import { open, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import type { Wanted } from "./reader";

const MOST_MAPS_BYTES = 32 * 2 ** 20;
const MOST_FILES = 2048;
const CHUNK_BYTES = 65_536;
export const DELETED = " (deleted)";
/** Every program and library has a part that may be executed, which data files and devices lack. */
const CODE_MAPPING = /^0*([\da-f]+)-0*([\da-f]+) ..x. \S+ (\S+ \d+) +(\/(?!dev\/(?!shm\/)|memfd:|SYSV).*)$/gm;

export interface Mapping extends Wanted {
  /** Device, inode and path. */
  key: string;
}

/** Names are bytes, a character each, since not all are UTF-8. */
const bytesOf = (name: string): Buffer => Buffer.from(name, "latin1");
const linkAt = (path: string): Promise<string | null> => readlink(path, "latin1").catch(() => null);

/** Gives the way from here to a file that a process has mapped, in its container or chroot if it has one. */
async function routerFor(root: string, folder: string): Promise<(name: string, range: string) => string | Buffer> {
  const [ownRoot, program] = [await linkAt(`${folder}/root`), await linkAt(`${folder}/exe`)];
  // A copy of /proc has no links to follow.
  const base = Buffer.from(ownRoot === null && root !== "/" ? root : `${folder}/root`);
  return (name, range) => {
    if (name === program && name.endsWith(DELETED)) return `${folder}/exe`;
    // Following map_files takes CAP_CHECKPOINT_RESTORE, so it is only for what has no name any more.
    if (name.endsWith(DELETED)) return `${folder}/map_files/${range}`;
    return Buffer.concat([
      base,
      bytesOf(ownRoot && name.startsWith(`${ownRoot}/`) ? name.slice(ownRoot.length) : name),
    ]);
  };
}

/** Changes when a process loads a library or becomes another program, and is far cheaper to read than its maps. */
export async function readCodeSize(root: string, pid: number): Promise<string | null> {
  const status = await readFile(join(root, "proc", String(pid), "status"), "latin1").catch(() => "");
  return /^VmExe:.*\nVmLib:.*$/m.exec(status)?.[0] ?? null;
}

/** The programs and libraries that a process has mapped. Reads in pieces, since some map a million ranges. */
export async function readMappings(root: string, pid: number): Promise<Mapping[]> {
  const mappings = new Map<string, Mapping>();
  const folder = join(root, "proc", String(pid));
  const routeTo = await routerFor(root, folder);
  const handle = await open(`${folder}/maps`);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let text = "";
    for (let total = 0; total < MOST_MAPS_BYTES && mappings.size < MOST_FILES; ) {
      const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES, null);
      if (bytesRead === 0) break;
      total += bytesRead;
      text += buffer.toString("latin1", 0, bytesRead);
      const end = text.lastIndexOf("\n") + 1;
      for (const [, from, to, inode, escaped = ""] of text.slice(0, end).matchAll(CODE_MAPPING)) {
        const name = escaped.replaceAll("\\012", "\n");
        const key = `${inode} ${name}`;
        mappings.set(key, { key, path: bytesOf(name).toString(), route: routeTo(name, `${from}-${to}`) });
      }
      text = text.slice(end);
    }
  } finally {
    await handle.close();
  }
  return [...mappings.values()];
}
