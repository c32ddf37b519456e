import { execFileSync } from "node:child_process";
import { chmodSync, chownSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { scratchFolder, startProcess } from "../support/processes";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

/** What a shell has where this Node.js is the usual one, without what `npm run` added for the test itself. */
export function environmentOf(node: string): Record<string, string | undefined> {
  const ofNpm = Object.keys(process.env).filter((name) => /^(npm_|INIT_CWD$)/.test(name));
  const path = process.env.PATH?.split(":").filter((folder) => !folder.includes("node_modules")) ?? [];
  return { ...Object.fromEntries(ofNpm.map((name) => [name, undefined])), PATH: [dirname(node), ...path].join(":") };
}

/** A scratch folder that the ordinary user can read. */
export function publicFolder(): string {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  return folder;
}

export const startIn = (folder: string, words: string[], env = {}) =>
  startProcess("env", [`--chdir=${folder}`, ...words], env);

export async function outputOf(started: ReturnType<typeof startProcess>): Promise<string> {
  expect(await started.closed, started.output()).toBe(0);
  return started.stdout;
}

/** Someone who is not root, with an empty home and this Node.js. */
export function ordinaryUser(node: string) {
  const home = scratchFolder();
  if (isRoot) chownSync(home, NOBODY, NOBODY);
  const become = isRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const own = { ...environmentOf(node), HOME: home, XDG_DATA_HOME: undefined, XDG_CONFIG_HOME: undefined };
  return { home, start: (words: string[], env = {}) => startIn(home, [...become, ...words], { ...own, ...env }) };
}

export type Installation = ReturnType<typeof readOnlyInstall>;

/** What npm installed under a prefix, which nobody may then write to. Call `unlock` before removing it. */
export function readOnlyInstall(prefix: string, scope: "local" | "global") {
  execFileSync("chmod", ["-R", "a-w", prefix]);
  return {
    command: join(prefix, scope === "global" ? "bin" : "node_modules/.bin", "warpwatch"),
    folder: join(prefix, scope === "global" ? "lib" : "", "node_modules/warpwatch"),
    unlock: () => void execFileSync("chmod", ["-R", "u+w", prefix]),
  };
}
