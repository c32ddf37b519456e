import { statSync } from "node:fs";
import { UserError } from "@warpwatch/model";
import type { Option } from "commander";
import { flag } from "./flags";

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function parseRoot(root: string): string {
  if (!isFolder(root)) throw new UserError(`--root: ${root} is not a folder that can be read.`);
  return root;
}

export const rootFlag = (): Option =>
  flag("--root <dir>", "stands in for / when reading /proc, /sys, /etc and installed software")
    .argParser(parseRoot)
    .default("/");
