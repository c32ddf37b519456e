import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { nodeProblemOf } from "../../bin/node-version.js";
import { ADMIN_TOKEN } from "../support/api";
import { cleanUp, freePort, repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { QUICK_START } from "../support/quick-start";
import { migratedDataFolder } from "../support/stores";
import { expectBundle, expectOnlyWhatRuns, expectPages, localAgentOf, stateOf } from "./served";

// npm compresses the whole package even for a dry run.
vi.setConfig({ testTimeout: 300_000 });
afterAll(cleanUp);

const read = (path: string) => readFileSync(join(repositoryRoot, path), "utf8");
const { dependencies } = JSON.parse(read("package.json"));

async function packedFiles(): Promise<string[]> {
  // With `true` as its shell npm builds nothing. npm 10 would, in spite of --ignore-scripts.
  const flags = ["--dry-run", "--json", "--script-shell=true", "--foreground-scripts=false"];
  const npm = startProcess("npm", ["pack", repositoryRoot, ...flags]);
  expect(await npm.closed, npm.output()).toBe(0);
  return JSON.parse(npm.stdout)[0].files.map(({ path }) => path);
}

test("what npm would pack serves pages and the bundle, with only its declared dependencies", async () => {
  const files = await packedFiles();
  expectOnlyWhatRuns(files);
  const modules = join(scratchFolder(), "node_modules");
  const installed = join(modules, "warpwatch");
  for (const file of files) cpSync(join(repositoryRoot, file), join(installed, file));
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(repositoryRoot, "node_modules", name), join(modules, name));
  }
  const before = stateOf(installed);

  const listen = `127.0.0.1:${await freePort()}`;
  const args = [join(installed, "bin/warpwatch.js"), "serve", "--listen", listen, "--data", await migratedDataFolder()];
  const hub = startProcess(process.execPath, [QUICK_START, ...args], { WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN });
  const [url] = await hub.printed(/http:\/\/[\d.:]+/);
  await expectPages(url, ["/"]);
  await expectBundle(url);
  await localAgentOf(url);
  expect(await hub.stop()).toBe(0);
  expect(stateOf(installed)).toEqual(before);
});

test("an install gets the very versions that the pages were built with, and the lock names no registry", () => {
  const lock = read("package-lock.json");
  const { packages } = JSON.parse(lock);
  for (const [name, range] of Object.entries(dependencies)) {
    expect(range, name).toBe(packages[`node_modules/${name}`].version);
  }
  expect(lock).not.toMatch(/"resolved": "\w+:/);
});

test("the command takes the versions of Node.js that Prisma does, and names any other", () => {
  const { packages } = JSON.parse(read("package-lock.json"));
  expect(packages["node_modules/@prisma/client"].engines.node).toBe(`${packages[""].engines.node}.0`);
  for (const version of ["20.19.0", "22.12.0", "24.0.0", "25.1.0"]) expect(nodeProblemOf(version)).toBeNull();
  for (const version of ["18.20.4", "20.18.3", "21.7.3", "22.11.0", "23.11.0"]) {
    expect(nodeProblemOf(version)).toContain(`this is ${version}`);
  }
});

test("the notices quote the licences of what is built in, however deep", () => {
  const notices = read("apps/cli/dist/THIRD-PARTY-NOTICES.txt");
  for (const name of ["engine.io-parser", "chart.js", "@prisma/client", "node-addon-api"]) {
    expect(notices).toContain(`\n${name} `);
  }
  expect(notices).toContain(read("node_modules/ws/LICENSE").trim());
});
