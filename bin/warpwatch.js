#!/usr/bin/env node
import { existsSync } from "node:fs";

const entry = new URL("../apps/cli/dist/warpwatch.js", import.meta.url);
if (existsSync(entry)) {
  await import(entry.href);
} else {
  console.error("Warpwatch is not built yet. Run: npm run setup");
  process.exitCode = 2;
}
