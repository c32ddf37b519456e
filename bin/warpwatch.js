#!/usr/bin/env node
import { existsSync } from "node:fs";
import { nodeProblemOf } from "./node-version.js";

const entry = new URL("../apps/cli/dist/warpwatch.js", import.meta.url);
const problem =
  nodeProblemOf(process.versions.node) ?? (existsSync(entry) ? null : "Warpwatch is not built yet. Run: npm run setup");
if (problem) {
  console.error(problem);
  process.exitCode = 2;
} else {
  await import(entry.href);
}
