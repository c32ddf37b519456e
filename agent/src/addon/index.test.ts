import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, repositoryRoot, scratchFolder, startProcess } from "../../../tests/support/processes";
import { loadAddon } from ".";

afterAll(cleanUp);

test("bootSeconds is the kernel's uptime", () => {
  const uptime = () => Number.parseFloat(readFileSync("/proc/uptime", "utf8"));
  const [before, seconds, after] = [uptime(), loadAddon().bootSeconds(), uptime()];
  expect(seconds).toBeGreaterThanOrEqual(before);
  expect(seconds).toBeLessThanOrEqual(after + 0.011);
});

test("a lock is held until its descriptor is closed", () => {
  const path = join(scratchFolder(), "lock");
  const [first, second] = [openSync(path, "w"), openSync(path, "w")];
  expect([loadAddon().tryLock(first), loadAddon().tryLock(second)]).toEqual([true, false]);
  closeSync(first);
  expect(loadAddon().tryLock(second)).toBe(true);
  closeSync(second);
  expect(() => loadAddon().tryLock(-1)).toThrow("Cannot lock");
});

test("replaceProcess keeps the pid and only the standard descriptors, and says why it cannot", async () => {
  const script = `
    const { replaceProcess } = require(process.argv[1]);
    try { replaceProcess("/nowhere", [], []); } catch (error) { console.log(error.message); }
    replaceProcess("/bin/sh", ["sh", "-c", "echo $$ $WORD; ls /proc/$$/fd; true"], ["WORD=kept", "PATH=/usr/bin:/bin"]);`;
  const addon = join(repositoryRoot, "agent/native/build/warpwatch.node");
  const running = startProcess(process.execPath, ["-e", script, addon]);
  expect(await running.closed).toBe(0);
  expect(running.stdout).toBe(`Cannot run /nowhere: No such file or directory\n${running.child.pid} kept\n0\n1\n2\n`);
});
