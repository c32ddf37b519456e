import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, repositoryRoot } from "../support/processes";
import { until } from "../support/wait";
import { killInstalledAgents, targetHost } from "./target-host";

afterAll(async () => {
  killInstalledAgents();
  await cleanUp();
});

function supervise(agentScript: string) {
  const host = targetHost();
  mkdirSync(join(host.home, "current"));
  writeFileSync(join(host.home, "current/run-agent"), `#!/bin/sh\n${agentScript}\n`, { mode: 0o755 });
  execFileSync(join(repositoryRoot, "agent/bundle/launchers/supervise"), [host.home], {
    env: host.env,
  });
  const path = (name: string) => join(host.home, name);
  const read = (name: string) => readFileSync(path(name), "utf8");
  const ended = () =>
    until("the supervisor to end", () => existsSync(path("agent.log")) && host.processes().length === 0);
  return { path, read, ended };
}

test.concurrent("a crashed agent is started again, and a refused one is not", async () => {
  const { read, ended } = supervise('[ -e "$HOME/crashed" ] && exit 2; : >"$HOME/crashed"; exit 1');
  await ended();
  expect(read("agent.log")).toMatch(/^.*status 1\. It starts again.*\n.*not started again\.\n$/);
});

test.concurrent("stopping the supervisor lets the agent finish", async () => {
  const { read, ended } = supervise('trap "echo flushed; exit" TERM; echo started; while sleep 0.1; do :; done');
  await until("the agent", () => read("agent.log"));
  process.kill(Number(read("supervisor.pid")));
  await ended();
  expect(read("agent.log")).toBe("started\nflushed\n");
});

test.concurrent("the log keeps its newest lines in two files of 1 MiB", async () => {
  const { path, read, ended } = supervise(
    'i=0; while [ $((i += 1)) -le 1100 ]; do printf "%0999d\\n" $i; done; exit 2',
  );
  await ended();
  expect(read("agent.log")).toContain("01100\n");
  expect(statSync(path("agent.log.1")).size).toBe(1_048_000);
  expect(statSync(path("agent.log")).size).toBeLessThan(2 ** 20);
});
