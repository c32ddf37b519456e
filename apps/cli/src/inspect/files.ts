import { closeSync, fstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { explain, ForeignFile, identityOf, openRegular, readGpuCode, walk } from "@warpwatch/fatbin";
import type { GpuCode } from "@warpwatch/model";

const MOST_ENTRIES = 2_000_000;

export interface FileCode {
  path: string;
  code: GpuCode;
  error: string | null;
}

export interface Reading {
  /** Every path that was named, and from folders the files with GPU code or a fault. */
  files: FileCode[];
  /** The distinct files that were looked at in folders. Null when no folder was named. */
  searched: number | null;
}

const failure = (path: string | Buffer, error: unknown): FileCode => ({
  path: path.toString(),
  code: [],
  error: explain(error),
});

function withFile<T>(path: string | Buffer, use: (descriptor: number) => T): T {
  const descriptor = openRegular(path);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** `seen` holds the files of every folder so far, since environments link to one another. */
async function readFolder(folder: string, seen: Set<string>): Promise<FileCode[]> {
  const files: FileCode[] = [];
  const onError = (path: Buffer, error: unknown): void => void files.push(failure(path, error));
  for await (const path of walk(folder, { mostEntries: MOST_ENTRIES, onError })) {
    try {
      const code = withFile(path, (descriptor) => {
        const identity = identityOf(fstatSync(descriptor, { bigint: true }));
        if (seen.has(identity)) return [];
        seen.add(identity);
        return readGpuCode(descriptor, dirname(path.toString()));
      });
      if (code.length > 0) files.push({ path: path.toString(), code, error: null });
    } catch (error) {
      if (!(error instanceof ForeignFile)) onError(path, error);
    }
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A path that cannot be read costs only its own entry. */
export async function readPaths(paths: string[]): Promise<Reading> {
  const files: FileCode[][] = [];
  let seen: Set<string> | undefined;
  for (const path of paths) {
    try {
      if (statSync(path).isDirectory()) {
        seen ??= new Set();
        files.push(await readFolder(path, seen));
      } else {
        files.push([
          { path, code: withFile(path, (descriptor) => readGpuCode(descriptor, dirname(path))), error: null },
        ]);
      }
    } catch (error) {
      files.push([failure(path, error)]);
    }
  }
  return { files: files.flat(), searched: seen?.size ?? null };
}
