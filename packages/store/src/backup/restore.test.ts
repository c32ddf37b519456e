import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { contentsOf, encoded, recordsIn } from "../../../../tests/support/backups";
import { lacksPostgres, queryAt } from "../../../../tests/support/postgres";
import { cleanUp, repositoryRoot, scratchFolder } from "../../../../tests/support/processes";
import { sharedDatabaseUrl, silentLog } from "../../../../tests/support/shared-postgres";
import { addHost, openTestStore } from "../../../../tests/support/stores";
import { isUnavailable } from "../errors";
import { backUp } from "./back-up";
import { restore } from "./restore";

const AWKWARD = `'); DROP TABLE hosts; -- "\\ \n\t{NULL} 🙂`;
const NOTHING = /^$/;

afterAll(cleanUp);

async function database() {
  const databaseUrl = `${await sharedDatabaseUrl()}`;
  const options = { databaseUrl, dataFolder: scratchFolder(), packageRoot: repositoryRoot, log: silentLog };
  const file = join(options.dataFolder, "made");
  return {
    file,
    options,
    query: (text: string) => queryAt(databaseUrl, text),
    backUp: (changes = {}) => backUp({ ...options, ...changes }, file),
    restore: (from: string, keepReplaced = false) => restore({ ...options, keepReplaced }, from),
    contents: (without?: RegExp) => contentsOf(databaseUrl, without),
  };
}

describe.skipIf(lacksPostgres())("on a server", () => {
  let origin: Awaited<ReturnType<typeof database>>;
  beforeAll(async () => {
    origin = await database();
    const store = await openTestStore(origin.options);
    const hostId = await addHost(store);
    await store.prisma.host.update({ where: { id: hostId }, data: { name: AWKWARD, hardware: [AWKWARD, "", "NULL"] } });
    await store.prisma.setting.create({ data: { key: AWKWARD, value: { [AWKWARD]: [null, 1e-7] } } });
    await store.close();
    await origin.query(`
      INSERT INTO settings VALUES ('null', 'null');
      INSERT INTO series (host_id, gpu_id) VALUES ('${hostId}', '');
      INSERT INTO spool_cursors VALUES ('${hostId}', 'spool', 9007199254740993);
      INSERT INTO telemetry.stale_fleet (minute) VALUES (1), (2);
      SELECT setval('probe_results_settling', 41);
      SELECT telemetry.attach_partition('seconds', 'seconds_19700101', 0, 1440);
      SELECT telemetry.attach_partition('seconds', 'seconds_19700102', 1440, 2880);
      SELECT telemetry.attach_partition('hours', 'hours_19700101', 0, 80640);
      INSERT INTO telemetry.seconds SELECT 1, n, decode(repeat(md5(n::text), 16), 'hex') FROM generate_series(0, 2879) AS n;
      INSERT INTO telemetry.hours VALUES (1, 0, '{1,2}', '{1,1}', '{NaN,-Infinity}', '{0.1,1e-38}', '{16777215,NULL}')`);
    await origin.backUp();
  });

  test("everything comes back as it was, and what is replaced is kept", async () => {
    const target = await database();
    await target.query("INSERT INTO settings VALUES ('replaced', '1')");
    const before = await target.contents();
    await target.query("CREATE TABLE their_own AS SELECT 7 AS seven");
    const { replaced, keptHosts } = await target.restore(origin.file, true);
    expect(await target.query("SELECT * FROM their_own")).toEqual([{ seven: 7 }]);
    await target.query("DROP TABLE their_own");
    expect([await target.contents(), keptHosts]).toEqual([await origin.contents(), []]);
    const foreignKeys = "SELECT conname FROM pg_constraint WHERE contype = 'f' ORDER BY 1";
    expect(await target.query(foreignKeys)).toEqual(await origin.query(foreignKeys));

    await target.restore(`${replaced}`);
    expect(await target.contents()).toEqual(before);
  });

  test("a backup lists every table that the migrations make", async () => {
    const [{ tables }] = await recordsIn(readFileSync(origin.file));
    const made = await origin.query(`
      SELECT schemaname || '.' || tablename AS name FROM pg_tables
      WHERE schemaname IN ('public', 'telemetry') AND tablename !~ '^_prisma|_1970'`);
    expect(tables.map(({ name }) => name).sort()).toEqual(made.map(({ name }) => name).sort());
  });

  test("no spool position is ahead of the data, however busy the database", async () => {
    const busy = await database();
    const store = await openTestStore(busy.options);
    onTestFinished(store.close);
    const hostId = await addHost(store);
    let isDone = false;
    const writing = (async () => {
      for (let sequence = 1; !isDone; sequence++) {
        const events = [{ sequence, second: 1, kind: "boot", gpuId: null, data: {} }];
        await store.telemetry.ingest([
          { hostId, blocks: [], spool: { id: "spool", through: sequence, events }, refusedCount: 0 },
        ]);
      }
    })();
    await busy.backUp().then(() => busy.backUp());
    isDone = true;
    await writing;
    const records = await recordsIn(readFileSync(busy.file));
    const rowsOf = (name: string) => records.flatMap(({ table, rows }) => (table === name ? rows : []));
    expect(rowsOf("public.spool_cursors")).toEqual([[hostId, "spool", `${rowsOf("public.events").length}`]]);
  });

  test("a backup that fails midway, or holds SQL for names, changes nothing", async () => {
    const target = await database();
    await target.query("INSERT INTO settings VALUES ('precious', '1')");
    const before = await target.contents(NOTHING);
    const text = JSON.stringify(await recordsIn(readFileSync(origin.file)));
    for (const [from, to, cause] of [
      ['"9007199254740993"', '"not a number"', /Cannot restore .*bigint/],
      ['"public.settings"', '"hosts; DROP TABLE users"', /not as Warpwatch makes it/],
      ['"spool_id"', '"spool_id) SELECT 1; --"', /not as Warpwatch makes it/],
      ['"tier":"hours"', '"tier":"hours); DROP TABLE users; --"', /does not exist/],
      ['"0001_initial"', '"9999_later"', /newer release.*Nothing was changed/],
    ] as const) {
      writeFileSync(target.file, await encoded(JSON.parse(text.replace(from, to))));
      await expect(target.restore(target.file)).rejects.toThrow(cause);
    }
    expect(await target.contents(NOTHING)).toEqual(before);
  });

  test("an older schema is backed up as it is, restored for its owner, and then migrated", async () => {
    const older = await database();
    const packageRoot = scratchFolder();
    const first = "prisma/migrations/0001_initial";
    cpSync(join(repositoryRoot, first), join(packageRoot, first), { recursive: true });
    const name = new URL(older.options.databaseUrl).pathname.slice(1);
    await older.query(`
      DROP SCHEMA public, telemetry CASCADE;
      CREATE ROLE ${name}; ALTER DATABASE ${name} OWNER TO ${name}; CREATE SCHEMA public AUTHORIZATION ${name}`);
    const asOwner = `${older.options.databaseUrl}?options=-crole%3D${name}`;
    await expect(older.backUp()).rejects.toThrow("nothing to back up");
    expect(existsSync(older.file)).toBe(false);
    await (await openTestStore({ databaseUrl: asOwner, packageRoot })).close();
    await older.query("INSERT INTO users VALUES ('1', 'Ada', 'ada', 'hash', 'admin')");
    await older.backUp();
    expect(await older.query("SELECT FROM _prisma_migrations")).toHaveLength(1);
    await older.restore(older.file);
    expect(await queryAt(asOwner, "SELECT name, issuer FROM users")).toEqual([{ name: "Ada", issuer: null }]);
  });

  test("a store that knew the old data can write nothing afterwards", async () => {
    const target = await database();
    const stale = await openTestStore(target.options);
    onTestFinished(stale.close);
    await stale.ping();
    await target.restore(origin.file);
    for (const _ of ["a connection that it had", "a new one"]) {
      expect(await addHost(stale).catch(isUnavailable)).toBe(true);
    }
    await stale.replaced;
    expect(await target.query("SELECT FROM hosts")).toHaveLength(1);
  });

  test("newer hosts are kept, and what has run since does not run again", async () => {
    const fleet = await database();
    const enrol = (name: string, retiredAt = "NULL") =>
      fleet.query(`INSERT INTO hosts (id, name, secret_hash, labels, declared, retired_at)
                   VALUES ('${name}', '${name}', '${name}', '{}', '{}', ${retiredAt})`);
    await enrol("old");
    await fleet.query(`
      INSERT INTO runs (id, state, spec, max_hosts, heavy, trigger, created_by, start_at, deadline)
      SELECT id, 'queued', '{}', 1, true, 'manual', 'Ada', start::date, '2999-01-02'
      FROM (VALUES ('begun', '2020-01-01'), ('planned', '2999-01-01')) AS run (id, start);
      INSERT INTO run_schedules (id, name, enabled, trigger, cron, time_zone, spec, created_by, since, next_at)
      VALUES ('1', 'nightly', true, 'cron', '0 0 * * *', 'UTC', '{}', 'Ada', now(), '2020-01-01Z')`);
    await fleet.backUp();
    await enrol("new");
    await enrol("retired", "now()");
    await fleet.query("UPDATE run_schedules SET next_at = '2020-01-02Z'");

    expect((await fleet.restore(fleet.file)).keptHosts).toEqual(["new"]);
    expect(await fleet.query("SELECT secret_hash FROM hosts ORDER BY 1")).toEqual([
      { secret_hash: "new" },
      { secret_hash: "old" },
    ]);
    expect(await fleet.query("SELECT id FROM runs WHERE state = 'cancelled'")).toEqual([{ id: "begun" }]);
    expect(await fleet.query("SELECT next_at FROM run_schedules")).toEqual([{ next_at: new Date("2020-01-02Z") }]);
    // These hosts are newer than another fleet's backup too.
    expect((await fleet.restore(origin.file)).keptHosts).toEqual([]);
  });
});
