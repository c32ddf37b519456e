import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readOrEmpty, withDescendants } from "../support/cost";
import { until } from "../support/wait";

const GRACE_SECONDS = 10;

const descendants = () => withDescendants([process.pid]).slice(1);
const isRunning = (pid: number) => /\) [^ZX] /.test(readOrEmpty(`/proc/${pid}/stat`));

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended meanwhile.
    }
  }
}

/** Gives the way out, which ends every process that the run started and removes their files, whatever state it is in. */
export function prepareEnding(): (status: number) => Promise<never> {
  const folder = mkdtempSync(join(tmpdir(), "warpwatch-bench-"));
  // PostgreSQL may run as another user.
  chmodSync(folder, 0o755);
  process.env.TMPDIR = folder;
  let asked: number[] = [];
  process.on("exit", () => {
    signal([...asked.filter(isRunning), ...descendants()], "SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  return async (status) => {
    asked = descendants();
    signal(asked, "SIGINT");
    await until("the processes to end", () => !asked.some(isRunning), GRACE_SECONDS).catch(() => {});
    process.exit(status);
  };
}
