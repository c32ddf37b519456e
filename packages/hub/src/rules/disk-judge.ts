import { statfs } from "node:fs/promises";
import { type Answer, addAnswer, cannotTell, diskFull, emptyReport, fine, judgeHubDisk } from "@warpwatch/checks";
import { messageOf } from "@warpwatch/model";
import type { FleetJudge } from "../alerts/judges";

export async function readSpace(folder: string): Promise<{ totalBytes: number; freeBytes: number }> {
  const { blocks, bavail, bsize } = await statfs(folder);
  if (blocks === 0) throw new Error(`the file system of ${folder} reports no size`);
  return { totalBytes: blocks * bsize, freeBytes: bavail * bsize };
}

async function judgeFolder(folder: string): Promise<Answer> {
  try {
    return judgeHubDisk({ folder, ...(await readSpace(folder)) });
  } catch (error) {
    return cannotTell(`the size of the hub's disk cannot be read: ${messageOf(error)}`);
  }
}

/** `folder` holds the embedded database. It is null with a database server, whose disk the hub cannot see. */
export const diskJudge = (folder: string | null): FleetJudge => ({
  checks: [diskFull.id],
  async judge() {
    const answer = folder === null ? fine : await judgeFolder(folder);
    return new Map([[null, addAnswer(emptyReport(), diskFull, answer)]]);
  },
});
