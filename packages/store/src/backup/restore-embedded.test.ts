import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { lacksPostgres, queryAt } from "../../../../tests/support/postgres";
import { cleanUp, repositoryRoot, scratchFolder } from "../../../../tests/support/processes";
import { sharedDatabaseUrl, silentLog } from "../../../../tests/support/shared-postgres";
import { migratedDataFolder, openTestStore } from "../../../../tests/support/stores";
import * as embeddedProcess from "../embedded-process";
import { backUp } from "./back-up";
import { dailyBackupPath } from "./daily-files";
import * as files from "./files";
import { restore } from "./restore";

const options = { packageRoot: repositoryRoot, log: silentLog };
const { runEmbedded } = embeddedProcess;

afterAll(cleanUp);

describe.skipIf(lacksPostgres())("a server's backup, restored with no hub running", () => {
  let file: string;
  beforeAll(async () => {
    const [databaseUrl, dataFolder] = [`${await sharedDatabaseUrl()}`, scratchFolder()];
    await queryAt(
      databaseUrl,
      "INSERT INTO hosts (id, name, secret_hash, labels, declared) VALUES ('old', 'old', 'old', '{}', '{}')",
    );
    ({ file } = await backUp({ ...options, databaseUrl, dataFolder }, join(dataFolder, "fleet.backup")));
  });

  // Making a database takes seconds, so the restore finds a copy of one. tests/backup has it made afresh.
  beforeEach(() => {
    vi.spyOn(embeddedProcess, "runEmbedded").mockImplementation(async (given) => {
      const database = join(given.dataFolder, "database");
      if (!existsSync(database)) renameSync(join(await migratedDataFolder(), "database"), database);
      return runEmbedded(given);
    });
  });
  afterEach(() => void vi.restoreAllMocks());

  test("is the way out that a damaged database names, and that one is kept", async () => {
    const dataFolder = await migratedDataFolder();
    const daily = dailyBackupPath(dataFolder, new Date());
    mkdirSync(join(dataFolder, "backups"));
    copyFileSync(file, daily);
    const control = (database: string) => join(database, "global/pg_control");
    writeFileSync(control(join(dataFolder, "database")), "damaged");
    await expect(openTestStore({ dataFolder })).rejects.toThrow(`: warpwatch restore ${daily} --data ${dataFolder}`);
    const { replaced } = await restore({ ...options, dataFolder, keepReplaced: false }, daily);
    expect(readFileSync(control(`${replaced}`), "utf8")).toBe("damaged");
    expect(readFileSync(control(join(dataFolder, "database")))).toHaveLength(8192);
  });

  test("keeps newer hosts, and the old folder, when that cannot be backed up", async () => {
    const dataFolder = await migratedDataFolder();
    const store = await openTestStore({ dataFolder });
    const data = ["old", "new"].map((id) => ({ id, name: id, secretHash: id, labels: {}, declared: {} }));
    await store.prisma.host.createMany({ data }).finally(store.close);
    writeFileSync(join(dataFolder, "backups"), "in the way");
    const { replaced, keptHosts } = await restore({ ...options, dataFolder, keepReplaced: true }, file);
    expect([existsSync(join(`${replaced}`, "PG_VERSION")), keptHosts]).toEqual([true, ["new"]]);
  });

  test("does not fill the disk", async () => {
    const dataFolder = join(scratchFolder(), "not there yet");
    vi.spyOn(files, "requireRoom").mockRejectedValue(new Error("too full"));
    await expect(restore({ ...options, dataFolder, keepReplaced: true }, file)).rejects.toThrow("too full");
    expect(readdirSync(dataFolder, { recursive: true })).toEqual(["run"]);
  });
});
