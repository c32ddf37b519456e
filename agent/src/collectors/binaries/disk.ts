import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { notRegular } from "@warpwatch/fatbin";

/** Names a file without opening it. Node has no constant for it. */
const O_PATH = 0o10000000;
const STUCK_SECONDS = 20;

/** With the agent's privileges, a file swapped for a device between a look and the opening must stay shut. */
export async function openForChild(path: string | Buffer): Promise<FileHandle> {
  const handle = await open(path, O_PATH);
  try {
    if (!(await handle.stat()).isFile()) throw notRegular();
    return await open(`/proc/self/fd/${handle.fd}`, constants.O_RDONLY | constants.O_NONBLOCK);
  } finally {
    await handle.close();
  }
}

/**
 * Times the survey's calls to the disk. They run one at a time, so a dead mount holds one thread of libuv's pool,
 * and never the event loop.
 */
export class DiskWatch {
  private current: { path: string; since?: number } | null = null;

  async during<T>(path: string | Buffer, call: Promise<T>): Promise<T> {
    this.current = { path: path.toString() };
    try {
      return await call;
    } finally {
      this.current = null;
    }
  }

  /** The path that has gone too long without an answer, if any. */
  stuckOn(now: number): string | null {
    if (!this.current) return null;
    this.current.since ??= now;
    return now - this.current.since >= STUCK_SECONDS ? this.current.path : null;
  }
}
