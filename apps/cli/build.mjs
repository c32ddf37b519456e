import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));

/** @type {import("esbuild").BuildOptions} */
const shared = {
  absWorkingDir: here,
  bundle: true,
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  // Optional speed-ups and back ends that libraries look for and do without.
  external: ["bufferutil", "utf-8-validate", "pg-native"],
};

// One small file for GPU hosts: V8 keeps a script's source in memory, at two bytes a character unless it is ASCII.
await build({ ...shared, entryPoints: ["src/host.ts"], outfile: "dist/host.cjs", format: "cjs", minify: true });

// A script of its own, so that a resident agent never holds the probes' code.
await build({ ...shared, entryPoints: ["../../agent/src/probes/main.ts"], outfile: "dist/probe.cjs", format: "cjs" });

// Likewise doctor, with the checks, zod and an XML parser.
await build({
  ...shared,
  entryPoints: ["src/doctor-main.ts"],
  outfile: "dist/doctor.cjs",
  format: "cjs",
  minify: true,
});

// And the agent's /metrics, with the checks.
await build({
  ...shared,
  entryPoints: ["../../agent/src/metrics/main.ts"],
  outfile: "dist/metrics.cjs",
  format: "cjs",
  minify: true,
});

await build({
  ...shared,
  entryPoints: { warpwatch: "src/warpwatch.ts" },
  outdir: "dist",
  format: "esm",
  splitting: true,
  external: [...(shared.external ?? []), "next", "@electric-sql/pglite"],
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
});

// The command depends on every workspace. The addon is compiled with the headers of the other two.
const builtIn = ["@warpwatch/cli", "node-addon-api", "node-api-headers"];
writeFileSync(join(here, "dist/THIRD-PARTY-NOTICES.txt"), noticesFor(builtIn, here));
