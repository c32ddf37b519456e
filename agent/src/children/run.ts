import { type ChildProcess, spawn } from "node:child_process";
import { constants, setPriority } from "node:os";
import type { Readable } from "node:stream";
import { messageOf, printable } from "@warpwatch/model";
import { hostScript } from "../files/built";
import type { TaskInput, TaskName, TaskOutput } from "./tasks";
import { ANSWER_DESCRIPTOR, type ChildMessage } from "./wire";

const OUTPUT_MIB = 16;
const COMPLAINT_LENGTH = 300;
/** A child that is stuck in a driver can outlive SIGKILL, and must not hold up the others. */
const DYING_MILLISECONDS = 1000;
const INHERITED = ["PATH", "HOME", "LD_LIBRARY_PATH"];

export interface ChildOptions {
  /** Counted from the child's start, not from the call. */
  deadlineSeconds: number;
  lowPriority?: boolean;
  /** A child inherits only PATH, HOME and LD_LIBRARY_PATH. */
  env?: Record<string, string | undefined>;
  /** Open files, which the task finds in its context. Keep them open until the outcome. */
  descriptors?: number[];
  /** Kills the child, or keeps it from starting. */
  signal?: AbortSignal;
}

/** `detail` goes on from a subject, as in "The driver crashed with SIGSEGV". */
export type ChildOutcome<Output> =
  { state: "ok"; output: Output } | { state: "failed" | "hung"; detail: string; partial?: Output };

const failure = (detail: string): ChildOutcome<never> => ({ state: "failed", detail });
const cancelled = failure("was not waited for");

let queue: Promise<unknown> = Promise.resolve();
let stopCurrent: (() => void) | undefined;
let isEnding = false;

function start(task: TaskName, { env, descriptors = [], lowPriority }: ChildOptions): ChildProcess {
  const args = [hostScript(), "child", task, String(process.pid), String(descriptors.length)];
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  const child = spawn(process.execPath, args, {
    env: { ...inherited, ...env } as NodeJS.ProcessEnv,
    stdio: ["pipe", "ignore", "pipe", "pipe", ...descriptors],
    // A group of its own, so that whatever a driver starts ends with it.
    detached: true,
  });
  if (lowPriority && child.pid) attempt(() => setPriority(child.pid ?? 0, constants.priority.PRIORITY_LOW));
  return child;
}

/** For acts on a process that may be gone already. */
function attempt(act: () => void): void {
  try {
    act();
  } catch {}
}

/** Only the last whole line counts: a crash may have cut the one after it. */
function lastMessage<Output>(chunks: Buffer[]): ChildMessage<Output> | undefined {
  try {
    return JSON.parse(Buffer.concat(chunks).toString().split("\n").at(-2) ?? "");
  } catch {
    return undefined;
  }
}

function supervise<Output>(child: ChildProcess, input: string, options: ChildOptions): Promise<ChildOutcome<Output>> {
  const { deadlineSeconds, signal } = options;
  const chunks: Buffer[] = [];
  let bytes = 0;
  let complaint = "";
  let verdict: ChildOutcome<Output> | undefined;

  const outcome = (): ChildOutcome<Output> => {
    const message = lastMessage<Output>(chunks);
    if (message && "output" in message) return { state: "ok", output: message.output };
    if (message && "error" in message) return failure(`failed: ${printable(message.error, COMPLAINT_LENGTH)}`);
    const end = child.signalCode ? `crashed with ${child.signalCode}` : `ended with status ${child.exitCode}`;
    const words = printable(complaint.trim(), COMPLAINT_LENGTH);
    return { ...(verdict ?? failure(words ? `${end} (${words})` : end)), ...message };
  };

  return new Promise((resolve) => {
    let dying: NodeJS.Timeout | undefined;
    const finish = (): void => {
      clearTimeout(deadline);
      clearTimeout(dying);
      signal?.removeEventListener("abort", cancel);
      for (const stream of child.stdio ?? []) stream?.destroy();
      child.removeAllListeners("exit").removeAllListeners("close").unref();
      stopCurrent = undefined;
      resolve(outcome());
    };
    const stop = (why?: ChildOutcome<Output>): void => {
      if (dying) return;
      verdict = why;
      dying = setTimeout(finish, DYING_MILLISECONDS);
      attempt(() => child.pid && process.kill(-child.pid, "SIGKILL"));
    };
    const cancel = (): void => stop(cancelled);
    const late: ChildOutcome<Output> = { state: "hung", detail: `did not answer in ${deadlineSeconds} s` };
    const deadline = setTimeout(stop, deadlineSeconds * 1000, late);
    stopCurrent = cancel;
    signal?.addEventListener("abort", cancel);

    child.on("error", (error) => stop(failure(`could not be asked: ${messageOf(error)}`)));
    child.on("exit", () => stop()).on("close", finish);
    for (const stream of child.stdio ?? []) stream?.on("error", () => {});
    child.stdin?.end(input);
    child.stderr?.on("data", (chunk) => {
      complaint = `${complaint}${chunk}`.slice(-COMPLAINT_LENGTH);
    });
    (child.stdio?.[ANSWER_DESCRIPTOR] as Readable | undefined)?.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > OUTPUT_MIB * 2 ** 20) stop(failure(`answered with more than ${OUTPUT_MIB} MiB`));
      else chunks.push(chunk);
    });
  });
}

/** Runs a task in a short-lived process without privileges or secrets, one at a time. Never rejects. */
export function runChild<Name extends TaskName>(
  task: Name,
  input: TaskInput<Name>,
  options: ChildOptions,
): Promise<ChildOutcome<TaskOutput<Name>>> {
  const outcome = queue
    .then(() => {
      if (isEnding || options.signal?.aborted) return cancelled;
      const text = JSON.stringify(input ?? null);
      return supervise<TaskOutput<Name>>(start(task, options), text, options);
    })
    .catch((error) => failure(`could not be asked: ${messageOf(error)}`));
  queue = outcome;
  return outcome;
}

/** Kills the child and starts no more. For a process that replaces itself, which the kernel does not count as an end. */
export async function endChildren(): Promise<void> {
  isEnding = true;
  stopCurrent?.();
  await queue;
}
