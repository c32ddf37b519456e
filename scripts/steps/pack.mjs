import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail, root, succeeds } from "./run.mjs";

/**
 * Builds leave the chunks of earlier ones, which a running hub may yet load.
 * @type {() => void}
 */
function dropOldChunks() {
  rmSync(join(root, "apps/cli/dist"), { recursive: true });
  if (!succeeds("node", ["apps/cli/build.mjs"])) fail("The build failed. Its reason is above.");
}

/**
 * Next.js notes where it was built, and does not need that to serve.
 * @type {() => void}
 */
function forgetBuildFolder() {
  const file = join(root, "apps/web/.next/required-server-files.json");
  const settings = JSON.parse(readFileSync(file, "utf8"));
  // A build restored from Turborepo's cache names the folder that made it.
  const folder = resolve(settings.appDir, "../..");
  /** @type {(key: string, value: unknown) => unknown} */
  const moved = (_key, value) =>
    typeof value === "string" && `${value}/`.startsWith(`${folder}/`)
      ? `/warpwatch${value.slice(folder.length)}`
      : value;
  writeFileSync(file, JSON.stringify(settings, moved));
}

/**
 * Takes out of a finished build what a package must not carry.
 * @type {() => void}
 */
export function readyToPack() {
  dropOldChunks();
  forgetBuildFolder();
  const reason = join(root, "dist/bundles/no-bundle.txt");
  if (!existsSync(reason)) return;
  console.warn(`No agent bundle was built for this package. ${readFileSync(reason, "utf8")}`);
  const earlier = readdirSync(join(root, "dist/bundles")).filter((name) => name.endsWith(".tar.gz"));
  if (earlier.length > 0) console.warn(`It carries these from before, which may be out of date: ${earlier.join(", ")}`);
}
