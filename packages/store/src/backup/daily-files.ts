import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { shellWord } from "@warpwatch/model";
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

/** A sentence to follow the news that the database will not open, if there is a backup to go back to. */
export async function restoreAdvice(dataFolder: string): Promise<string> {
  const [latest] = await dailyBackupsIn(dataFolder);
  if (!latest) return "";
  const command = `warpwatch restore ${shellWord(latest.path)} --data ${shellWord(dataFolder)}`;
  return ` If it is damaged, go back to the latest daily backup: ${command}`;
}
