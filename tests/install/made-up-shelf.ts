import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { VERSION } from "@warpwatch/model";
import { repositoryRoot, scratchFolder } from "../support/processes";

/** A package with the real installer, and an empty dist/bundles. */
export function packageWithoutBundles() {
  const packageRoot = scratchFolder();
  const shelf = join(packageRoot, "dist/bundles");
  mkdirSync(shelf, { recursive: true });
  symlinkSync(join(repositoryRoot, "agent"), join(packageRoot, "agent"));
  return { packageRoot, shelf };
}

/** Adds a tiny bundle, whose `node` fails as one with a missing library does. Returns its path. */
export function addMadeUpBundle(shelf: string, changes: Record<string, unknown> = {}): string {
  const stem = `warpwatch-agent-linux-${changes.architecture ?? machine()}`;
  const content = scratchFolder();
  writeFileSync(join(content, "node"), '#!/bin/sh\necho "libatomic.so.1: cannot open" >&2\nexit 127\n', {
    mode: 0o755,
  });
  const path = join(shelf, `${stem}.tar.gz`);
  execFileSync("tar", ["-czf", path, "-C", content, "node"]);
  const manifest = {
    format: 1,
    version: VERSION,
    architecture: machine(),
    file: `${stem}.tar.gz`,
    sha256: createHash("sha256").update(readFileSync(path)).digest("hex"),
    unpackedBytes: 100,
    glibc: "2.9",
    libstdcxx: "3.4.21",
    ...changes,
  };
  writeFileSync(join(shelf, `${stem}.json`), JSON.stringify(manifest));
  return path;
}
