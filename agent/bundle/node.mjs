import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { compareVersions, readArchitecture, readNeeds } from "./floors.mjs";
import { CannotBundle } from "./target.mjs";

/** @typedef {import("./target.mjs").Target} Target */

const OLDEST_NODE = "20.19";
const LICENCE_PLACES = ["share/doc/nodejs/LICENSE", "share/doc/node/LICENSE", "LICENSE"];

/**
 * Why this `node` cannot go to the target's hosts, or null when it can.
 * @type {(node: string, target: Target) => string | null}
 */
function objectionTo(node, { architecture, run }) {
  if (readArchitecture(node) !== architecture) return `${node} is not a program for ${architecture}`;
  const { extraLibraries } = readNeeds([node]);
  if (extraLibraries.length > 0) {
    return `${node} needs ${extraLibraries.join(", ")}, so it cannot be copied to other hosts`;
  }
  const version = run(node, ["--version"]).trim().slice(1);
  return compareVersions(version, OLDEST_NODE) < 0 ? `${node} is older than ${OLDEST_NODE}` : null;
}

/**
 * The one that was named; or else this one, or the first on PATH that will do.
 * @type {(target: Target) => string}
 */
function chooseNode(target) {
  const named = process.env.WARPWATCH_BUNDLE_NODE;
  if (named && !existsSync(named)) throw new Error(`WARPWATCH_BUNDLE_NODE names ${named}, which does not exist.`);
  const first = named || process.execPath;
  const objection = objectionTo(first, target);
  if (objection === null) return first;
  const folders = named ? [] : (process.env.PATH ?? "").split(delimiter);
  const other = folders
    .map((folder) => join(folder, "node"))
    .find((node) => existsSync(node) && !objectionTo(node, target));
  if (other) return other;
  throw new CannotBundle(
    `${objection}. Set WARPWATCH_BUNDLE_NODE to the bin/node of a Linux download from nodejs.org, and build again.`,
  );
}

/**
 * Puts a Node.js that needs only a base system into a bundle's folder, with its licence.
 * @type {(folder: string, options: { release: boolean, target: Target }) => void}
 */
export function stageNode(folder, { release, target }) {
  const node = chooseNode(target);
  const copy = join(folder, "node");
  // An eighth of it is symbols for debuggers. Addons link against the dynamic ones, which stay.
  if (spawnSync(target.tool("strip"), ["-o", copy, node]).status !== 0) copyFileSync(node, copy);

  const prefix = dirname(dirname(realpathSync(node)));
  const licence = LICENCE_PLACES.map((place) => join(prefix, place)).find(existsSync);
  if (licence) return copyFileSync(licence, join(folder, "LICENSE.node"));
  if (release) throw new Error(`A release must carry Node.js's LICENSE, and ${prefix} has none.`);
  const version = target.run(copy, ["--version"]).trim();
  writeFileSync(join(folder, "LICENSE.node"), `See https://github.com/nodejs/node/blob/${version}/LICENSE\n`);
}
