import { messageOf } from "@warpwatch/model";

/** A file that cannot be read as the binary that it claims to be. */
export class UnreadableFile extends Error {}

/** Some other kind of file. In a folder that is no fault. */
export class ForeignFile extends UnreadableFile {}

export const corrupt = (what: string): UnreadableFile => new UnreadableFile(`It is corrupt: ${what}.`);

export function overLimit(limit: number, things: string): UnreadableFile {
  return new UnreadableFile(`It has more than ${limit.toLocaleString("en")} ${things}, which is the limit.`);
}

const systemErrors: Record<string, string> = {
  ENOENT: "There is no such file or folder.",
  ENOTDIR: "There is no such file or folder.",
  EACCES: "Permission to read it is denied.",
  EPERM: "Permission to read it is denied.",
  ELOOP: "It is a loop of symbolic links.",
  ENAMETOOLONG: "Its path is too long.",
};

/** A sentence on why a file could not be opened or read. */
export function explain(error: unknown): string {
  if (error instanceof UnreadableFile) return error.message;
  return systemErrors[(error as NodeJS.ErrnoException).code ?? ""] ?? `It cannot be read (${messageOf(error)}).`;
}
