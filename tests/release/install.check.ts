// Packs and installs the last commit for real, and uses it as an ordinary user would. Run: npm run test:release
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { VERSION } from "@warpwatch/model";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { arrival, newCommands } from "../install/enrolment";
import { filesUnder, killInstalledAgents, targetHost } from "../install/target-host";
import { withPocl } from "../probes/rig";
import { ADMIN_TOKEN, apiAt } from "../support/api";
import { cleanUp, freePort, type Running, repositoryRoot, scratchFolder } from "../support/processes";
import { until } from "../support/wait";
import {
  environmentOf,
  type Installation,
  ordinaryUser,
  outputOf,
  publicFolder,
  readOnlyInstall,
  startIn,
} from "./installation";
import { allPages, expectBundle, expectOnlyWhatRuns, expectPages, localAgentOf } from "./served";

const LARGEST_TARBALL_MIB = 48;

const thisNode = process.execPath;
const otherNode = process.env.WARPWATCH_TEST_OTHER_NODE || join(repositoryRoot, ".cache/references/node24/bin/node");
if (!existsSync(otherNode)) {
  throw new Error(
    `${otherNode} is missing. Set WARPWATCH_TEST_OTHER_NODE, or run: ` +
      "micromamba create -y -p .cache/references/node24 -c conda-forge nodejs=24",
  );
}

// The two builds on the other Node.js share their work.
const building = { TURBO_CACHE_DIR: process.env.TURBO_CACHE_DIR || scratchFolder() };
const npm = (node: string, folder: string, args: string[]) =>
  startIn(folder, ["npm", ...args], { ...environmentOf(node), ...building });

async function clone(): Promise<string> {
  const folder = scratchFolder();
  await outputOf(startIn(folder, ["git", "clone", "--quiet", repositoryRoot, "."]));
  return folder;
}

async function install(node: string, spec: string, scope: "local" | "global"): Promise<Installation> {
  const prefix = publicFolder();
  await outputOf(npm(node, prefix, ["install", spec, "--prefix", prefix, `--global=${scope === "global"}`]));
  return readOnlyInstall(prefix, scope);
}

async function urlOf(hub: Running): Promise<string> {
  await until("a hub", () => /is running at/.test(hub.stdout) || hub.child.exitCode !== null, 3000);
  expect(hub.output()).toMatch(/is running at/);
  return hub.stdout.match(/is running at (\S+)/)[1];
}

const loopback = async () => ["--listen", `127.0.0.1:${await freePort()}`];

async function pack(folder: string): Promise<string> {
  const destination = scratchFolder();
  await outputOf(npm(thisNode, folder, ["pack", "--pack-destination", destination]));
  return join(destination, `warpwatch-${VERSION}.tgz`);
}

let checkout: string;
let packing: Promise<string> | undefined;

/** Packed when first asked for, so that `-- -t git` costs one build. */
const tarball = () => (packing ??= pack(checkout));

beforeAll(async () => {
  checkout = await clone();
});
afterAll(async () => {
  killInstalledAgents();
  await cleanUp();
});

const ways = [
  { from: "git", make: () => install(otherNode, `git+file://${checkout}`, "local"), nodes: [thisNode, otherNode] },
  { from: "a tarball", make: async () => install(thisNode, await tarball(), "local"), nodes: [thisNode] },
  { from: "a tarball, with -g", make: async () => install(otherNode, await tarball(), "global"), nodes: [otherNode] },
];

describe.each(ways)("installed from $from", ({ make, nodes }) => {
  let installed: Installation;
  beforeAll(async () => {
    installed = await make();
    return installed.unlock;
  });

  test("it holds only what runs, and nothing about where it was built", async () => {
    const files = filesUnder(installed.folder).filter(
      (file) => !/^node_modules/.test(relative(installed.folder, file)),
    );
    expectOnlyWhatRuns(files.map((file) => relative(installed.folder, file)));
    const setting = async (name: string) => (await outputOf(npm(thisNode, checkout, ["config", "get", name]))).trim();
    const traces = [checkout, repositoryRoot, await setting("cache"), new URL(await setting("registry")).host];
    const search = spawnSync("grep", ["-lF", ...traces.flatMap((trace) => ["-e", trace]), ...files], {
      encoding: "utf8",
    });
    expect(search).toMatchObject({ status: 1, stdout: "" });
  });

  describe.each(nodes)("on %s", (node) => {
    const user = ordinaryUser(node);
    const warpwatch = (args: string[], env = {}) => user.start([installed.command, ...args], env);

    test("serve gives every page, watches its machine, installs an agent and is backed up", async () => {
      const hub = warpwatch(["serve", ...(await loopback())], { WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN });
      const url = await urlOf(hub);
      await expectPages(url, allPages());
      await localAgentOf(url);
      await expectBundle(url);

      const api = apiAt(url);
      const host = targetHost();
      const command = (await newCommands({ api })).user;
      expect(await host.paste(`${command} --no-autostart --name added`)).toMatchObject({ status: 0 });
      await arrival({ api }, "added");
      await host.control("--uninstall");

      await outputOf(warpwatch(["backup", "fleet.backup"]));
      expect(await hub.stop()).toBe(0);
      expect(hub.output()).not.toMatch(/EACCES|EROFS|Warning|"level":"error"/);
      await outputOf(warpwatch(["restore", "fleet.backup", "--data", "restored"]));
    });

    test("the commands that need no hub work", async () => {
      expect(await outputOf(warpwatch(["--version"]))).toBe(`${VERSION}\n`);
      const doctor = warpwatch(["doctor", "--json"]);
      expect(await doctor.closed, doctor.output()).toBeLessThan(2);
      expect(JSON.parse(doctor.stdout)).toHaveProperty("findings");

      copyFileSync(join(repositoryRoot, "tests/binaries/fixtures/sm_90.fatbin"), join(user.home, "code.fatbin"));
      const inspected = await outputOf(warpwatch(["inspect", "code.fatbin", "--gpu", "9.0", "--json"]));
      expect(JSON.parse(inspected).files[0].starts).toMatchObject([{ outcome: "native" }]);

      const pocl = { ...withPocl, POCL_CACHE_DIR: user.home };
      expect(await outputOf(warpwatch(["probe", "histogram", "--backend", "opencl"], pocl))).toMatch(
        /passed, verified/,
      );

      const demo = warpwatch(["demo", "--hosts", "2", "--usage-days", "0", ...(await loopback())]);
      const guest = apiAt(await urlOf(demo), {});
      await until("made-up GPUs", async () => (await guest.get("/gpus")).items.length > 0, 180);
      expect(await demo.stop()).toBe(0);
    });
  });
});

test("the tarball is small, and the same after a setup", async () => {
  const first = await tarball();
  expect(statSync(first).size).toBeLessThan(LARGEST_TARBALL_MIB * 2 ** 20);
  await outputOf(npm(thisNode, checkout, ["run", "setup"]));
  expect(readFileSync(await pack(checkout)).equals(readFileSync(first))).toBe(true);
});

test("npm ci builds nothing, and npm start then serves, on the other Node.js", async () => {
  const folder = await clone();
  await outputOf(npm(otherNode, folder, ["ci"]));
  expect(existsSync(join(folder, "apps/cli/dist"))).toBe(false);
  const hub = startIn(folder, ["npm", "start", "--", "--data", scratchFolder(), ...(await loopback())], {
    ...environmentOf(otherNode),
    ...building,
    WARPWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
  });
  const url = await urlOf(hub);
  await expectPages(url, ["/"]);
  await localAgentOf(url);
  await expectBundle(url);
});
