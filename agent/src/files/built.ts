import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@warpwatch/model";

function isOurPackage(folder: string): boolean {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name === "warpwatch";
  } catch {
    return false;
  }
}

/** One of our own files: beside the running script, as in the agent's bundle, or in its folder of the package. */
export function findBuilt(file: string, packageFolder: string): string | undefined {
  const scriptFolder = dirname(realpathSync(process.argv[1] ?? process.execPath));
  const places = [join(scriptFolder, file)];
  let folder = scriptFolder;
  while (folder !== dirname(folder) && !isOurPackage(folder)) folder = dirname(folder);
  if (isOurPackage(folder)) places.push(join(folder, packageFolder, file));
  return places.find((place) => existsSync(place));
}

/** The small script with only a GPU host's commands. */
export function hostScript(): string {
  const path = findBuilt("host.cjs", "apps/cli/dist");
  if (!path) throw new UserError("host.cjs is missing. Run `npm run setup`, or install the agent again.");
  return path;
}
