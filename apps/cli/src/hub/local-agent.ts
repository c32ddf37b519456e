import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Hub, Log } from "@warpwatch/hub";
import { packageRoot } from "../package-root";

const RESTART_MS = 5000;
const STOP_DEADLINE_MS = 8000;
const PERMANENT_FAILURE = 2;

/** Settings that are about the hub or some other agent, and secrets that the agent has no use for. */
const WITHHELD = [
  "DATABASE_URL",
  "REDIS_URL",
  "WARPWATCH_ADMIN_TOKEN",
  "WARPWATCH_TOKEN_FILE",
  "WARPWATCH_CA",
  "WARPWATCH_ENROL_ONLY",
];

/** The agent that watches the hub's own machine. It is a process of its own, so no driver can take the hub down. */
export function startLocalAgent({ local }: Hub, dataFolder: string, log: Log): { stop(): Promise<void> } {
  let child: ChildProcess | null = null;
  let restart: NodeJS.Timeout | undefined;
  let stopping = false;

  function start(): void {
    const env: NodeJS.ProcessEnv = { ...process.env, WARPWATCH_TOKEN: local.token };
    for (const name of WITHHELD) delete env[name];
    const args = ["agent", "--hub", local.url, "--state", join(dataFolder, "agent"), "--exit-with-stdin"];
    const started = spawn(process.execPath, [join(packageRoot, "apps/cli/dist/host.cjs"), ...args], {
      env,
    });
    child = started;
    for (const input of [started.stdout, started.stderr]) {
      createInterface({ input }).on("line", (line) => log.info(`local agent: ${line}`));
    }
    started.on("error", (error) => log.error({ cause: error.message }, "could not start the local agent"));
    started.on("exit", (status) => {
      child = null;
      if (stopping) return;
      if (status === PERMANENT_FAILURE) log.warn("the local agent has ended, so this machine is not watched");
      else restart = setTimeout(start, RESTART_MS);
    });
  }

  start();
  return {
    async stop() {
      stopping = true;
      clearTimeout(restart);
      const running = child;
      if (!running?.kill("SIGTERM")) return;
      await once(running, "exit", { signal: AbortSignal.timeout(STOP_DEADLINE_MS) }).catch(() =>
        running.kill("SIGKILL"),
      );
    },
  };
}
