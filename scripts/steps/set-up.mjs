import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nodeProblemOf } from "../../bin/node-version.js";
import { fail, outputOf, root, succeeds, toolEnvironment } from "./run.mjs";
import { buildNeeds, ensureSystemPackages } from "./system-packages.mjs";

const TURBO_RUN = ["run", "build", "bundle"];
const OUTPUTS = [
  "packages/store/src/generated",
  "apps/cli/dist/warpwatch.js",
  "apps/web/.next/BUILD_ID",
  "dist/bundles",
  ...(process.platform === "linux" ? ["agent/native/build/warpwatch.node"] : []),
];

/** @type {(path: string) => boolean} */
const exists = (path) => existsSync(join(root, path));

/** @type {() => boolean} */
const lacksBundle = () => process.platform === "linux" && exists("dist/bundles/no-bundle.txt");

/**
 * Runs a step unless it last succeeded with the same inputs. A running hub's files are so left alone.
 * @type {(name: string, inputs: string, complete: boolean, step: () => void) => void}
 */
function unlessDone(name, inputs, complete, step) {
  const stamp = join(root, `node_modules/.warpwatch-${name}`);
  const digest = createHash("sha256").update(toolEnvironment.BUILT_FOR).update(inputs).digest("hex");
  if (complete && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  rmSync(stamp, { force: true });
  step();
  writeFileSync(stamp, digest);
}

/** @type {() => void} */
function install() {
  unlessDone("installed", readFileSync(join(root, "package-lock.json"), "utf8"), true, () => {
    console.log("Installing dependencies");
    // No dependency needs its install script, and Prisma's would try to download an engine.
    const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    // `npm pack --dry-run` and `npm install -g` hand their own flags down.
    flags.push("--no-dry-run", "--no-global");
    const verb = exists("node_modules") ? ["install", "--no-save"] : ["ci"];
    if (!succeeds("npm", [...verb, ...flags])) fail("npm could not install the dependencies. Its reason is above.");
  });
}

/** @type {() => void} */
function build() {
  const plan = outputOf("turbo", [...TURBO_RUN, "--dry=json"]);
  /** @type {{ hash: string }[]} */
  const tasks = plan === null ? [] : JSON.parse(plan).tasks;
  const hashes = tasks.map(({ hash }) => hash).sort();
  unlessDone("built", hashes.join(), plan !== null && OUTPUTS.every(exists), () => {
    ensureSystemPackages(buildNeeds);
    console.log("Building");
    if (!succeeds("turbo", [...TURBO_RUN, "--output-logs=new-only"])) fail("The build failed. Its reason is above.");
  });
}

/**
 * Installs and builds whatever is missing or out of date.
 * @type {() => void}
 */
export function setUp() {
  const problem = nodeProblemOf(process.versions.node);
  if (problem) fail(problem);
  install();
  const lackedBundle = lacksBundle();
  build();
  // What it lacked, such as binutils, may have been installed since, which changes no input of the build.
  if (lackedBundle && lacksBundle()) succeeds("node", ["agent/bundle/build.mjs"]);
}
