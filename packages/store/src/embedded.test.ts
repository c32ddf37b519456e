import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, test, vi } from "vitest";
import { childrenOf } from "../../../tests/support/postgres";
import { cleanUp, repositoryRoot, scratchFolder, startProcess } from "../../../tests/support/processes";
import { killEmbedded, migratedDataFolder, openTestStore } from "../../../tests/support/stores";
import { until } from "../../../tests/support/wait";
import { tryLock } from "../embedded/lock.mjs";
import { isUnavailable } from "./errors";

afterAll(cleanUp);

/** Holds a folder as a hub does, in a process that can be killed. */
function startHolder(dataFolder: string) {
  const embedded = join(repositoryRoot, "packages/store/embedded");
  mkdirSync(join(dataFolder, "run"), { recursive: true });
  const script = `
    import { fork } from "node:child_process";
    const [embedded, folder] = process.argv.slice(1);
    await (await import(embedded + "/lock.mjs")).tryLock(folder + "/run", "hub");
    fork(embedded + "/main.mjs", [folder], { execArgv: [], detached: true }).on("message", console.log);`;
  return startProcess(process.execPath, ["--input-type=module", "-e", script, embedded, dataFolder]);
}

test.concurrent("serves its owner alone from a long path, and refuses a second hub", async ({ expect }) => {
  const dataFolder = join(scratchFolder(), "a long name ".repeat(12));
  renameSync(await migratedDataFolder(), dataFolder);
  for (const path of ["", "database"]) chmodSync(join(dataFolder, path), 0o755);
  const store = await openTestStore({ dataFolder });
  const modes = ["", "database", "run", "run/database.sock"].map(
    (path) => statSync(join(dataFolder, path)).mode & 0o777,
  );
  expect(modes).toEqual([0o755, 0o700, 0o700, 0o600]);
  await expect(openTestStore({ dataFolder })).rejects.toThrow(/^Another hub is using .* --data\.$/);

  // Ctrl+C and service managers signal the database too, and the hub must still be able to write.
  const [child] = childrenOf(process.pid, dataFolder);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.kill(child, signal);
  await store.prisma.setting.create({ data: { key: "written", value: 1 } });
  expect(childrenOf(process.pid, dataFolder)).toEqual([child]);
  await store.close();
  expect(childrenOf(process.pid, dataFolder)).toEqual([]);

  const alone = await openTestStore({ dataFolder, attach: true });
  expect(await alone.prisma.setting.count()).toBe(1);
  await alone.close();
});

test.concurrent("opens after a killed hub, but only once that hub's database has let go", async ({ expect }) => {
  const dataFolder = await migratedDataFolder();
  const holder = startHolder(dataFolder);
  await holder.printed(/ready/);
  const [orphan] = childrenOf(holder.child.pid as number, dataFolder);
  process.kill(orphan, "SIGSTOP");
  await holder.stop("SIGKILL");

  const opening = openTestStore({ dataFolder });
  const socketBefore = statSync(join(dataFolder, "run/database.sock")).ino;
  const early = await Promise.race([opening, new Promise((resolve) => setTimeout(resolve, 4000, "still waiting"))]);
  const socketAfter = statSync(join(dataFolder, "run/database.sock")).ino;
  process.kill(orphan, "SIGCONT");
  expect([early, socketAfter]).toEqual(["still waiting", socketBefore]);
  await (await opening).close();
});

test.concurrent("starts afresh after a kill in the middle of making the database", async ({ expect }) => {
  const dataFolder = scratchFolder();
  const first = openTestStore({ dataFolder }).catch((error) => error);
  await until("the first files", () => readdirSync(join(dataFolder, "database.new")).length > 0, 180);
  await killEmbedded(dataFolder);
  expect((await first).message).toMatch(/^Cannot open the embedded database .*SIGKILL/);
  const store = await openTestStore({ dataFolder });
  expect(await store.prisma.host.count()).toBe(0);
  expect(existsSync(join(dataFolder, "database.new"))).toBe(false);
  await store.close();
}, 300_000);

test.concurrent("comes back after a kill with all that was committed and nothing else", async ({ expect }) => {
  const dataFolder = await migratedDataFolder();
  const { prisma, ping, close } = await openTestStore({ dataFolder });
  await prisma.setting.create({ data: { key: "committed", value: 1 } });
  const failure = await prisma
    .$transaction(async (transaction) => {
      await transaction.setting.create({ data: { key: "open", value: 1 } });
      await killEmbedded(dataFolder);
    })
    .catch((error) => error);
  expect(isUnavailable(failure)).toBe(true);
  await until("the restart", () => ping().then(() => true));
  expect(await prisma.setting.findMany()).toEqual([{ key: "committed", value: 1 }]);
  await close();
});

test.concurrent("frees dead rows and its log by itself", async ({ expect }) => {
  const { prisma, close } = await openTestStore();
  await prisma.$executeRaw`
    INSERT INTO settings SELECT key::text, to_jsonb(repeat('x', 1800)) FROM generate_series(1, 20000) AS key`;
  await prisma.$executeRaw`DELETE FROM settings`;
  const sizes = async () => {
    const [row] = await prisma.$queryRaw<{ table: number; log: number }[]>`
      SELECT pg_relation_size('settings')::int AS table, (pg_current_wal_insert_lsn() - redo_lsn)::int AS log
      FROM pg_control_checkpoint()`;
    return row;
  };
  // The first tidying may come between the two statements, so the log is filled once more.
  await prisma.$executeRaw`SELECT pg_logical_emit_message(true, 'filler', repeat('x', 34000000))`;
  await until("the vacuum", async () => (await sizes()).table === 0);
  await until("the checkpoint", async () => (await sizes()).log < 2 ** 20);
  expect(await prisma.setting.count()).toBe(0);
  await close();
});

test.concurrent("says what is wrong with a folder, and leaves it alone", async ({ expect }) => {
  const dataFolder = scratchFolder();
  await expect(openTestStore({ dataFolder, attach: true })).rejects.toThrow(/holds no database/);
  expect(readdirSync(dataFolder)).toEqual([]);
  writeFileSync(join(dataFolder, "file"), "");
  await expect(openTestStore({ dataFolder: join(dataFolder, "file") })).rejects.toThrow(/^Cannot use .*ENOTDIR/);
  // A folder that cannot be looked into may well hold a database. Root can look into all but a loop.
  symlinkSync("loop", join(dataFolder, "loop"));
  const unseen = { dataFolder: join(dataFolder, "loop"), attach: true };
  await expect(openTestStore(unseen)).rejects.toThrow(/^Cannot use .*ELOOP/);
  mkdirSync(join(dataFolder, "database"));
  await expect(openTestStore({ dataFolder })).rejects.toThrow(/database holds no database/);
  expect(readdirSync(join(dataFolder, "database"))).toEqual([]);
});

test("root leaves nothing in another user's database", async ({ expect, onTestFinished }) => {
  const dataFolder = scratchFolder();
  mkdirSync(join(dataFolder, "database"));
  // Root gives the database away, and anyone else poses as root.
  const owner = process.getuid() || 1234;
  chownSync(join(dataFolder, "database"), owner, -1);
  const posing = vi.spyOn(process, "geteuid").mockReturnValue(0);
  onTestFinished(() => posing.mockRestore());
  for (const attach of [false, true]) {
    await expect(openTestStore({ dataFolder, attach })).rejects.toThrow(`sudo -u '#${owner}'`);
  }
  expect(readdirSync(dataFolder)).toEqual(["database"]);
  mkdirSync(join(dataFolder, "run"));
  await expect(openTestStore({ dataFolder, attach: true })).rejects.toThrow(`sudo -u '#${owner}'`);
  renameSync(join(dataFolder, "database"), join(dataFolder, "moved away"));
  chownSync(join(dataFolder, "run"), owner, -1);
  await expect(openTestStore({ dataFolder })).rejects.toThrow(`sudo -u '#${owner}'`);
});

test.concurrent("gives a lock to exactly one of many who come at once", async ({ expect }) => {
  const folder = scratchFolder();
  for (let round = 0; round < 3; round++) {
    const locks = (await Promise.all(Array.from({ length: 4 }, () => tryLock(folder, "hub")))).filter(Boolean);
    expect(locks).toHaveLength(1);
    locks[0]?.release();
  }
});
