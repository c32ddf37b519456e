import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { backUp, openStore, restore } from "@warpwatch/store";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { contentsOf } from "../support/backups";
import { lacksPostgres } from "../support/postgres";
import { cleanUp, repositoryRoot, runWarpwatch, scratchFolder } from "../support/processes";
import { sharedDatabaseUrl, silentLog } from "../support/shared-postgres";
import { addHost, openTestStore } from "../support/stores";
import { releasesFolder } from "./fixtures";

const backup = join(releasesFolder, "0.1.0/fleet.backup");
const REFUSAL = /newer release of Warpwatch.*left untouched/;

afterAll(cleanUp);

test.skipIf(lacksPostgres())("every command refuses a database with a later migration, untouched", async () => {
  const databaseUrl = `${await sharedDatabaseUrl()}`;
  const store = await openTestStore({ databaseUrl });
  onTestFinished(store.close);
  await addHost(store);
  await store.prisma.$executeRaw`INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('', '', '9999')`;
  const before = await contentsOf(store, /^$/);
  const folder = scratchFolder();
  for (const args of [
    ["serve", "--listen", "127.0.0.1:0", "--no-pages"],
    ["user", "list"],
    ["backup", join(folder, "backup")],
    ["restore", backup, "--discard-replaced"],
  ]) {
    const { status, stderr } = await runWarpwatch([...args, "--data", folder], { DATABASE_URL: databaseUrl });
    expect([status, stderr]).toEqual([2, expect.stringMatching(REFUSAL)]);
  }
  expect([await contentsOf(store, /^$/), readdirSync(folder)]).toEqual([before, []]);
});

test("an embedded database of a later PostgreSQL is refused unopened, and not taken for a damaged one", async () => {
  const options = { dataFolder: scratchFolder(), packageRoot: repositoryRoot, log: silentLog };
  const database = join(options.dataFolder, "database");
  mkdirSync(database);
  writeFileSync(join(database, "PG_VERSION"), "99\n");
  await expect(openStore(options)).rejects.toThrow(REFUSAL);
  await expect(openStore({ ...options, attach: true })).rejects.toThrow(REFUSAL);
  await expect(backUp(options, join(scratchFolder(), "backup"))).rejects.toThrow(REFUSAL);
  await expect(restore({ ...options, keepReplaced: false }, backup)).rejects.toThrow(REFUSAL);
  expect([readdirSync(database), readFileSync(join(database, "PG_VERSION"), "utf8")]).toEqual([["PG_VERSION"], "99\n"]);
});
