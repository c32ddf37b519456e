import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { ADMIN_TOKEN, apiAt } from "../support/api";
import { repositoryRoot } from "../support/processes";
import { until } from "../support/wait";

const UNWANTED = /\.test\.|(^|\/)(tests|cache|node_modules|src|\.turbo)\/|\.map$|\.tsx?$|package-lock|\.npmrc|\.env/;

export function expectOnlyWhatRuns(files: string[]): void {
  expect(files.filter((file) => UNWANTED.test(file))).toEqual([]);
  expect(files).toEqual(expect.arrayContaining(["LICENSE", "apps/cli/dist/THIRD-PARTY-NOTICES.txt"]));
}

/** Changes when anything in the folder is made, written or removed. */
export const stateOf = (folder: string) =>
  [".", ...readdirSync(folder, { recursive: true, encoding: "utf8" })].map(
    (name) => `${name} ${statSync(join(folder, name)).mtimeMs}`,
  );

/** Every page that takes no parameter. */
export const allPages = () =>
  readdirSync(join(repositoryRoot, "apps/web/src/app"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("page.tsx") && !file.includes("["))
    .map((file) => `/${file.replace(/\(.*?\)\//g, "").replace(/\/?page\.tsx$/, "")}`);

async function download(url: string): Promise<Buffer> {
  const answer = await fetch(url, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  expect(answer.status, url).toBe(200);
  return Buffer.from(await answer.arrayBuffer());
}

export async function expectPages(url: string, paths: string[]): Promise<void> {
  const assets = new Set(["/icon.svg"]);
  for (const path of paths) {
    const page = (await download(url + path)).toString();
    expect(page, path).toMatch(/<title>[^<]*Warpwatch/);
    for (const [asset] of page.matchAll(/\/_next\/static\/[^"\\]+/g)) assets.add(asset);
  }
  expect([...assets].join()).toMatch(/\.js/);
  for (const asset of assets) await download(url + asset);
}

export async function expectBundle(url: string): Promise<void> {
  const bundle = await download(`${url}/install/warpwatch-agent-linux-${machine()}.tar.gz`);
  const installer = (await download(`${url}/install/agent.sh`)).toString();
  expect(installer).toContain(createHash("sha256").update(bundle).digest("hex"));
  expect(execFileSync("tar", ["-tzf", "-"], { input: bundle, encoding: "utf8" }).split("\n")).toEqual(
    expect.arrayContaining(["LICENSE", "LICENSE.node", "THIRD-PARTY-NOTICES.txt"]),
  );
}

export const localAgentOf = (url: string) =>
  until("the local agent", async () => (await apiAt(url).get("/hosts")).items[0]?.state === "online", 180);
