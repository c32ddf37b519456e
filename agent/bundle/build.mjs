// Packs the agent for hosts that have no Node.js. Usage: npm run bundle -- [--release] [--arch ARCH] [--out DIR]
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { machine } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { checkRelease, readNeeds } from "./floors.mjs";
import { packageRoot, stage } from "./stage.mjs";
import { ARCHITECTURES, CannotBundle, targetOf } from "./target.mjs";

/** @typedef {import("./target.mjs").Target} Target */

/** @type {(command: string) => boolean} */
const isMissing = (command) => spawnSync(command, ["--version"]).error !== undefined;

/** @type {(target: Target) => void} */
function checkMachine({ architecture, foreign, tool }) {
  if (process.platform !== "linux" || !ARCHITECTURES.includes(machine())) {
    throw new CannotBundle(
      "Bundles are built on Linux, x86-64 or arm64. Run `npm run setup` there, and copy its dist/bundles to the hub.",
    );
  }
  if (!ARCHITECTURES.includes(architecture)) throw new Error(`--arch is ${ARCHITECTURES.join(" or ")}.`);
  if (isMissing("readelf")) throw new CannotBundle("readelf is missing. Install binutils, and run `npm run setup`.");
  if (foreign && [tool("g++"), `qemu-${architecture}`].some(isMissing)) {
    const compiler = `g++-${architecture.replace("_", "-")}-linux-gnu`;
    throw new Error(`Another architecture needs a cross compiler and an emulator: apt install ${compiler} qemu-user`);
  }
}

/**
 * The same files give the same bytes, so a rebuild leaves copied commands valid.
 * @type {(folder: string, names: string[]) => Buffer}
 */
function pack(folder, names) {
  const fixed = [
    "--format=ustar",
    "--no-recursion",
    "--mtime=2000-01-01Z",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u=rwX,go=rX",
  ];
  const archive = execFileSync("tar", ["-cf", "-", ...fixed, "-C", folder, ...names], { maxBuffer: 2 ** 30 });
  // Higher levels take several times as long, to save 3 %.
  return gzipSync(archive, { level: 4 });
}

/** @type {(work: string, out: string, release: boolean, target: Target) => void} */
function build(work, out, release, target) {
  checkMachine(target);
  const { architecture } = target;
  const version = stage(work, { release, target });
  const needs = readNeeds([join(work, "node"), join(work, "warpwatch.node")]);
  if (release) checkRelease(needs);

  const names = readdirSync(work, { recursive: true, encoding: "utf8" }).sort();
  const archive = pack(work, names);
  const stem = `warpwatch-agent-linux-${architecture}`;
  const manifest = {
    format: 1,
    version,
    architecture,
    file: `${stem}.tar.gz`,
    sha256: createHash("sha256").update(archive).digest("hex"),
    unpackedBytes: names.reduce((sum, name) => sum + statSync(join(work, name)).size, 0),
    glibc: needs.glibc,
    libstdcxx: needs.libstdcxx,
  };
  const outputs = { [manifest.file]: archive, [`${stem}.json`]: `${JSON.stringify(manifest, null, 2)}\n` };
  for (const [name, content] of Object.entries(outputs)) writeFileSync(join(work, name), content);
  for (const name of Object.keys(outputs)) renameSync(join(work, name), join(out, name));
  console.log(
    `Built ${join(out, manifest.file)} (${Math.round(archive.length / 2 ** 20)} MiB). ` +
      `Hosts need glibc ${needs.glibc} and GLIBCXX_${needs.libstdcxx}.`,
  );
}

const { values } = parseArgs({
  options: {
    release: { type: "boolean", default: false },
    arch: { type: "string", default: machine() },
    out: { type: "string" },
  },
});
const target = targetOf(values.arch);
const out = resolve(values.out ?? join(packageRoot, "dist/bundles"));
const reasonFile = join(out, "no-bundle.txt");
mkdirSync(out, { recursive: true });
// Beside the outputs, so that they appear by a rename.
const work = mkdtempSync(join(out, ".build-"));
try {
  build(work, out, values.release, target);
  rmSync(reasonFile, { force: true });
} catch (error) {
  if (!(error instanceof Error)) throw error;
  console.error(`No agent bundle was built. ${error.message}`);
  if (error instanceof CannotBundle && !values.release && !target.foreign)
    writeFileSync(reasonFile, `${error.message}\n`);
  else process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
