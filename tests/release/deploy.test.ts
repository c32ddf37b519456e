import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findTool } from "../install/target-host";
import { repositoryRoot } from "../support/processes";
import { lacks } from "../support/references";

const noSystemd = lacks(findTool("systemd-analyze") !== undefined, "systemd-analyze", "apt install systemd");

const analyze = (...args: string[]) =>
  spawnSync("systemd-analyze", [...args, join(repositoryRoot, "deploy/warpwatch.service")], { encoding: "utf8" });

test.skipIf(noSystemd)("systemd accepts the hub's unit, and rates its exposure at 2 of 10 or less", () => {
  const { status, stderr } = analyze("verify");
  expect(status).toBe(0);
  expect(stderr).not.toContain("warpwatch");
  expect(analyze("security", "--offline=true", "--threshold=20")).toMatchObject({ status: 0 });
});
