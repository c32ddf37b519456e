import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, shellWord, UserError } from "@warpwatch/model";
import { layoutIn } from "../../embedded/layout.mjs";

export interface DailyBackup {
  path: string;
  at: Date;
  bytes: number;
}

const DAILY = /^daily-(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)Z\.backup$/;

/** A time for a file's name, such as 2026-12-25T183000Z. */
export const stampOf = (at: Date): string => at.toISOString().replace(/:|\.\d+/g, "");

export const dailyBackupPath = (dataFolder: string, at: Date): string =>
  join(layoutIn(dataFolder).backups, `daily-${stampOf(at)}.backup`);

/** Newest first. */
export async function dailyBackupsIn(dataFolder: string): Promise<DailyBackup[]> {
  const folder = layoutIn(dataFolder).backups;
  const backups: DailyBackup[] = [];
  for (const name of (await readdir(folder).catch(() => [])).sort().reverse()) {
    const path = join(folder, name);
    const at = new Date(name.replace(DAILY, "$1:$2:$3Z"));
    const file = DAILY.test(name) && !Number.isNaN(at.getTime()) && (await stat(path).catch(() => null));
    if (file) backups.push({ path, at, bytes: file.size });
  }
  return backups;
}

/** Why the database will not open, and the way back to a backup if there is one. */
export async function withRestoreAdvice(error: unknown, dataFolder: string): Promise<unknown> {
  const [latest] = await dailyBackupsIn(dataFolder);
  if (!latest) return error;
  const command = `warpwatch restore ${shellWord(latest.path)} --data ${shellWord(dataFolder)}`;
  return new UserError(`${messageOf(error)} If it is damaged, go back to the latest daily backup: ${command}`);
}
