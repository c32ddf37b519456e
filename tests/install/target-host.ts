import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname, machine } from "node:os";
import { join } from "node:path";
import { shellWord } from "@warpwatch/model";
import { repositoryRoot, scratchFolder, startProcess } from "../support/processes";

/** All that a host has: no Node.js and no compiler. */
const BASE_TOOLS =
  `sh cat chmod curl cut date df dirname findmnt flock getconf grep gzip ldd ln mkdir mktemp mv readlink
  rm rmdir sed setsid sha256sum sleep sort tar tr uname wc`.split(/\s+/);

/** Played by stand-in.sh, so that no test reaches this machine's users, units or crontabs. */
const STAND_INS = "busctl chown crontab getent id loginctl runuser sudo systemctl useradd userdel".split(" ");

export function findTool(name: string): string | undefined {
  return process.env.PATH?.split(":")
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

export function commandLines() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return [{ pid: Number(pid), line: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
      } catch {
        return [];
      }
    });
}

export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

export type TargetHost = ReturnType<typeof targetHost>;

const hosts: TargetHost[] = [];

/** A host in a scratch folder. `traits` are the files that stand-in.sh looks for. */
export function targetHost(...traits: string[]) {
  const folder = realpathSync(scratchFolder());
  const [home, root, bin, tmp, standIn] = ["al's 100% $HOME", "root", "bin", "tmp", "stand-in"].map((name) => {
    mkdirSync(join(folder, name));
    return join(folder, name);
  });
  for (const tool of BASE_TOOLS) symlinkSync(findTool(tool) as string, join(bin, tool));
  for (const tool of STAND_INS) symlinkSync(join(repositoryRoot, "tests/install/stand-in.sh"), join(bin, tool));
  for (const trait of ["calls", ...traits]) writeFileSync(join(standIn, trait), "");
  const env = {
    PATH: bin,
    HOME: home,
    TMPDIR: tmp,
    XDG_CONFIG_HOME: "",
    LD_LIBRARY_PATH: "",
    SLURM_JOB_ID: "",
    STAND_IN: standIn,
    UNITS: join(home, ".config/systemd/user"),
  };
  const host = {
    folder,
    home,
    root,
    tmp,
    standIn,
    env,
    userBase: join(home, ".local/share/warpwatch-agent", `${hostname()}-${machine()}`),
    calls: () => readFileSync(join(standIn, "calls"), "utf8"),
    filesHolding: (text: string) => spawnSync("grep", ["-rlFf-", folder], { input: text, encoding: "utf8" }).stdout,
    processes: () => commandLines().filter(({ line }) => line.includes(folder)),
    agents: () => host.processes().filter(({ line }) => /host\.cjs agent/.test(line)),
    /** Takes a tool away, or puts a script in its place. */
    setTool(name: string, script: string | null) {
      rmSync(join(bin, name), { force: true });
      if (script !== null) writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
    /** Types a line into a shell, which must live to report its status. */
    async paste(line: string) {
      const shell = startProcess(join(bin, "sh"), [], env);
      shell.child.stdin.end(`${line}\necho "status $?"\n`);
      await shell.closed;
      const [, stdout, status] = shell.stdout.match(/^(.*)status (\d+)\n$/s) ?? [];
      return { status: Number(status), stdout, stderr: shell.stderr };
    },
    control: (option: string, base = host.userBase) => host.paste(`${shellWord(join(base, "control"))} ${option}`),
  };
  hosts.push(host);
  return host;
}

/** Agents detach from the shell that installed them, so they are found by their scratch folder. */
export function killInstalledAgents(): void {
  for (const { pid } of hosts.splice(0).flatMap((host) => host.processes())) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended with its parent.
    }
  }
}
