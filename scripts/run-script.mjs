// Runs one of the TypeScript scripts under tests/, which Node 20 cannot do by itself.
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./steps/run.mjs";
import { setUp } from "./steps/set-up.mjs";

setUp();
const { build } = await import("esbuild");
const [script = ""] = process.argv.splice(2, 1);
// As deep as tests/support, which finds the repository from its own place.
const outfile = join(root, ".cache/scripts", `${basename(script, ".ts")}.mjs`);
// Bundled CommonJS, such as pg, requires Node's own modules.
const banner = { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' };
// Playwright finds its files beside its own code.
const external = ["@playwright/test"];
await build({ entryPoints: [script], outfile, banner, external, bundle: true, platform: "node", format: "esm" });
await import(pathToFileURL(outfile).href);
