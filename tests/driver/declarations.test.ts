import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { nvmlStatus } from "../../agent/src/addon/nvml";
import { repositoryRoot } from "../support/processes";
import { lacks } from "../support/references";

const target = process.arch === "arm64" ? "sbsa-linux" : "x86_64-linux";
const headers = join(repositoryRoot, ".cache/references/nvml/targets", target, "include");
const install = "micromamba create -y -p .cache/references/nvml -c conda-forge cuda-nvml-dev";

describe.skipIf(lacks(existsSync(join(headers, "nvml.h")), "NVIDIA's nvml.h", install))("NVIDIA's header", () => {
  test("agrees with our sizes, offsets and constants", () => {
    const codes = Object.entries(nvmlStatus).map(([name, code]) => `-D${name}=${code}`);
    const source = join(repositoryRoot, "tests/driver/declarations.cc");
    const args = ["-std=c++17", "-fsyntax-only", "-isystem", headers, ...codes, source];
    expect(spawnSync("c++", args, { encoding: "utf8" })).toMatchObject({ stderr: "", status: 0 });
  });

  test("declares every symbol that we look for", () => {
    const header = readFileSync(join(headers, "nvml.h"), "utf8");
    const ours = readFileSync(join(repositoryRoot, "agent/native/src/nvml/library.h"), "utf8");
    const symbols = ours.match(/(?<=")nvml\w+/g) ?? [];
    expect(symbols).toContain("nvmlInit_v2");
    expect(symbols.filter((symbol) => !new RegExp(` ${symbol} ?\\(`).test(header))).toEqual([]);
  });
});
