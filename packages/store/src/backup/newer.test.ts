import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { contentsOf } from "../../../../tests/support/backups";
import { lacksPostgres, queryAt } from "../../../../tests/support/postgres";
import { cleanUp, repositoryRoot, runWarpwatch, scratchFolder } from "../../../../tests/support/processes";
import { sharedDatabaseUrl, silentLog } from "../../../../tests/support/shared-postgres";
import { openStore, type StoreOptions } from "../store";
import { backUp } from "./back-up";
import { restore } from "./restore";

const backup = join(repositoryRoot, "tests/released/0.1.0/fleet.backup");
const REFUSAL = /newer release of Warpwatch.*left untouched/;

afterAll(cleanUp);

async function expectRefusals(options: StoreOptions) {
  await expect(openStore(options)).rejects.toThrow(REFUSAL);
  await expect(openStore({ ...options, attach: true })).rejects.toThrow(REFUSAL);
  await expect(backUp(options, join(scratchFolder(), "backup"))).rejects.toThrow(REFUSAL);
  await expect(restore({ ...options, keepReplaced: false }, backup)).rejects.toThrow(REFUSAL);
}

test.skipIf(lacksPostgres())("a database with a later migration is refused, untouched", async () => {
  const databaseUrl = `${await sharedDatabaseUrl()}`;
  await queryAt(databaseUrl, "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('', '', '9999')");
  const before = await contentsOf(databaseUrl, /^$/);
  const dataFolder = scratchFolder();
  await expectRefusals({ databaseUrl, dataFolder, packageRoot: repositoryRoot, log: silentLog });
  const serve = ["serve", "--listen", "127.0.0.1:0", "--no-pages", "--data", dataFolder];
  const { status, stderr } = await runWarpwatch(serve, { DATABASE_URL: databaseUrl });
  expect([status, stderr]).toEqual([2, expect.stringMatching(REFUSAL)]);
  expect([await contentsOf(databaseUrl, /^$/), readdirSync(dataFolder)]).toEqual([before, []]);
});

test("an embedded database of a later PostgreSQL is refused unopened, and not taken for a damaged one", async () => {
  const options = { dataFolder: scratchFolder(), packageRoot: repositoryRoot, log: silentLog };
  const database = join(options.dataFolder, "database");
  mkdirSync(database);
  writeFileSync(join(database, "PG_VERSION"), "99\n");
  await expectRefusals(options);
  expect([readdirSync(database), readFileSync(join(database, "PG_VERSION"), "utf8")]).toEqual([["PG_VERSION"], "99\n"]);
});
