import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dailyBackupPath } from "@warpwatch/store";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { cleanUp, repositoryRoot } from "../../../../tests/support/processes";
import { addHost, openTestStore } from "../../../../tests/support/stores";
import { createLog } from "../log";
import { DailyBackups } from "./daily";

afterAll(cleanUp);

const january = (day: number, time = "00:00") => new Date(`2026-01-${day}T${time}Z`);

test("a backup is due a day after the last, a few are kept, and a lost fleet's are never removed", async () => {
  const store = await openTestStore();
  onTestFinished(store.close);
  const dataFolder = `${store.dataFolder}`;
  const folder = join(dataFolder, "backups");
  const backups = new DailyBackups({ store, log: createLog("silent"), packageRoot: repositoryRoot, keepBackups: 2 });

  await backups.makeIfDue(january(20));
  await store.prisma.host.update({ where: { id: await addHost(store) }, data: { enrolledAt: january(20) } });
  await backups.makeIfDue(january(20, "00:09"));
  expect([await backups.latest(), backups.problem]).toEqual([null, null]);

  writeFileSync(folder, "in the way");
  await backups.makeIfDue(january(23, "23:00"));
  expect(backups.problem).toMatch(/EEXIST/);
  rmSync(folder);
  mkdirSync(folder);
  await backups.makeIfDue(january(23, "23:59"));
  for (const day of [10, 21, 23, 31]) writeFileSync(dailyBackupPath(dataFolder, january(day)), "made up");
  await backups.makeIfDue(january(23, "23:59"));
  expect(readdirSync(folder)).toHaveLength(4);

  await backups.makeIfDue(january(24));
  expect(readdirSync(folder).sort()).toEqual([10, 23, 24, 31].map((day) => `daily-2026-01-${day}T000000Z.backup`));
  rmSync(dailyBackupPath(dataFolder, january(31)));
  expect(backups.problem).toBeNull();
  expect(await backups.latest()).toMatchObject({ at: january(24), bytes: expect.toSatisfy((bytes) => bytes > 1000) });
  expect(readdirSync(join(dataFolder, "run")).filter((name) => name.startsWith("copy"))).toEqual([]);
});
