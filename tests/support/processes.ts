import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./wait";

export const repositoryRoot = fileURLToPath(new URL("../..", import.meta.url));

export type Running = ReturnType<typeof startProcess>;

const running = new Set<{ stop(): Promise<unknown> }>();
const folders: string[] = [];

/** The caller's own Warpwatch settings must not reach what a test starts. */
const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(WARPWATCH_(?!DATABASE_NODE_FLAGS)|DATABASE_URL$|REDIS_URL$|NODE_ENV$)/.test(name),
  ),
);

/** Loading a real OpenCL driver can mean loading LLVM. A test that wants one names it. */
const withoutOpencl = { OCL_ICD_VENDORS: "/nonexistent", OCL_ICD_FILENAMES: "" };

export function startProcess(command: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(command, args, {
    env: { ...cleanEnvironment, ...withoutOpencl, ...env },
    stdio: ["pipe", "pipe", "pipe"],
  });
  const handle = {
    child,
    stdout: "",
    stderr: "",
    output: () => handle.stdout + handle.stderr,
    /** The exit status, or null after a signal. */
    exited: once(child, "exit").then(([status]) => status as number | null),
    /** The same, once all output has been read too. */
    closed: once(child, "close").then(([status]) => status as number | null),
    printed: (pattern: RegExp) =>
      until(`${pattern}`, () => handle.output().match(pattern)).catch((error) => {
        throw new Error(`${error.message} in:\n${handle.output()}`);
      }),
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      const force = setTimeout(() => child.kill("SIGKILL"), 20_000);
      return handle.exited.finally(() => clearTimeout(force));
    },
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (handle.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (handle.stderr += text));
  running.add(handle);
  child.on("exit", () => running.delete(handle));
  return handle;
}

/** Starts the built `warpwatch` command. */
export function startWarpwatch(args: string[], env: Record<string, string> = {}, nodeFlags: string[] = []) {
  // Set in the test suites, and not in the benchmarks.
  const flags = process.env.WARPWATCH_DATABASE_NODE_FLAGS?.split(" ") ?? nodeFlags;
  return startProcess(process.execPath, [...flags, join(repositoryRoot, "bin/warpwatch.js"), ...args], env);
}

export async function runWarpwatch(args: string[], env: Record<string, string> = {}, input = "") {
  const started = startWarpwatch(args, env);
  started.child.stdin.on("error", () => {}).end(input);
  return { status: await started.closed, stdout: started.stdout, stderr: started.stderr };
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "warpwatch-test-"));
  folders.push(folder);
  return folder;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Ends the processes and removes the folders made through this module. For `afterEach` or `afterAll`. */
export async function cleanUp(): Promise<void> {
  await Promise.all([...running].map((handle) => handle.stop()));
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}
