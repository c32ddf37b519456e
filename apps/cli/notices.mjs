import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** @typedef {{ name: string, version: string, license?: string, dependencies?: Record<string, string> }} Manifest */

const HEAD = `Warpwatch's scripts, pages and addon are built with the packages below, and hold parts of some of them.
Each keeps its own licence.`;
const RULE = `\n\n${"=".repeat(80)}\n`;
const LEGAL_FILE = /^(licen[cs]e|copying|notice|third-?party-?notice)/i;

/** @type {(name: string, dependent: string) => string} */
function folderOf(name, dependent) {
  // `resolve` would refuse a package that does not export its package.json. The slash keeps Node's own modules out.
  const places = createRequire(join(dependent, "package.json")).resolve.paths(`${name}/`) ?? [];
  const folder = places.map((place) => join(place, name)).find(existsSync);
  if (!folder) throw new Error(`${name} is not installed. Run: npm run setup`);
  return realpathSync(folder);
}

/** @type {(folder: string, manifest: Manifest) => string} */
function termsOf(folder, { license }) {
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").trim());
  return texts.join("\n\n") || `Under the ${license} licence, by its package.json. The package has no licence file.`;
}

/**
 * The licences of these packages and of all that they depend on. Packages with the same terms share an entry.
 * @type {(names: string[], dependent: string) => string}
 */
export function noticesFor(names, dependent) {
  const folders = new Set(names.map((name) => folderOf(name, dependent)));
  /** @type {Map<string, string[]>} */
  const packagesByTerms = new Map();
  for (const folder of folders) {
    /** @type {Manifest} */
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    for (const name of Object.keys(manifest.dependencies ?? {})) folders.add(folderOf(name, folder));
    if (manifest.name.startsWith("@warpwatch/")) continue;
    const terms = termsOf(folder, manifest);
    packagesByTerms.set(terms, [...(packagesByTerms.get(terms) ?? []), `${manifest.name} ${manifest.version}`]);
  }
  const entries = [...packagesByTerms].map(([terms, packages]) => `${packages.sort().join("\n")}\n\n${terms}`);
  return `${[HEAD, ...entries.sort()].join(RULE)}\n`;
}
