import { once } from "node:events";
import { appendFileSync, readdirSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { machine } from "node:os";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Installer } from "../../packages/hub/src/install";
import { cleanUp } from "../support/processes";
import { addMadeUpBundle, packageWithoutBundles } from "./made-up-shelf";
import { filesUnder, findTool, type TargetHost, targetHost } from "./target-host";

afterAll(cleanUp);

async function offer(manifest: Record<string, unknown> = {}) {
  const { packageRoot, shelf } = packageWithoutBundles();
  const bundle = addMadeUpBundle(shelf, manifest);
  const installer = new Installer({ packageRoot, caCertificate: null });
  const server = serve({ fetch: new Hono().route("/install", installer.routes).fetch, hostname: "127.0.0.1", port: 0 });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const hubUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { shelf, bundle, ...(await installer.commands({ hubUrl, token: "made-up" })) };
}

async function expectRefusal(host: TargetHost, line: string | null, reason: RegExp) {
  const { status, stderr } = await host.paste(line as string);
  expect(stderr).toMatch(reason);
  expect(stderr.trimEnd().split("\n")).toHaveLength(1);
  expect(status).toBe(2);
  expect([...readdirSync(host.home), ...readdirSync(host.tmp), ...filesUnder(host.root)]).toEqual([]);
  expect(host.calls()).not.toMatch(/useradd|systemctl|crontab/);
}

const uname = (option: string, answer: string) =>
  `if [ "$1" = ${option} ]; then echo ${answer}; else ${findTool("uname")} "$@"; fi`;

test.each<[string, Record<string, string | null>, RegExp]>([
  ["is not Linux", { uname: uname("-s", "Darwin") }, /runs on Linux, and this host runs Darwin/],
  ["has another architecture", { uname: uname("-m", "ppc64le") }, RegExp(`no agent for ppc64le .it has: ${machine()}`)],
  ["uses musl", { getconf: "exit 1", ldd: "echo musl libc >&2; exit 1" }, /C library is musl/],
  ["forbids programs in the home folder", { findmnt: "echo rw,noexec,relatime" }, /mounted noexec.*--prefix/],
  ["is short of disk", { df: "echo heading; echo '/dev/my disk 9000 6952 2048 78% /'" }, /2 MiB free.*needs 128 MiB/],
  ["lacks tar", { tar: null }, /lacks the command tar/],
  ["lacks setsid", { setsid: null }, /lacks the command setsid/],
])("a host that %s is refused, and left as it was", async (_, tools, reason) => {
  const host = targetHost();
  for (const [name, script] of Object.entries(tools)) host.setTool(name, script);
  await expectRefusal(host, (await offer()).userCommand, reason);
});

test.each([
  [{ glibc: "2.100" }, /has glibc 2\.\d+, and the hub's bundle needs 2\.100/],
  [{ libstdcxx: "3.4.99" }, /libstdc\+\+ .* too old.*GLIBCXX_3\.4\.99/],
])("a host older than the bundle's %o is refused", async (floor, reason) => {
  await expectRefusal(targetHost(), (await offer(floor)).userCommand, reason);
});

test.each([
  ["--name", /--name needs a value/],
  ["--label rack", /KEY=VALUE/],
  ["--label a=1,b=2", /comma/],
  ["--token=secret", /Unknown option --token\. /],
  ["--ca /missing.pem", /cannot read \/missing.pem/],
  ["--prefix /missing", /not a folder/],
  ["--hub ftp://hub", /Give --hub/],
  ["--uninstall", /No agent is installed/],
])("the option %s is refused", async (option, reason) => {
  await expectRefusal(targetHost(), `${(await offer()).userCommand} ${option}`, reason);
});

test("a system install says what to do without systemd, and without sudo", async () => {
  const host = targetHost();
  const line = `${(await offer()).systemCommand} --prefix ${host.root}`;
  await expectRefusal(host, line, /does not run systemd\. Use --user/);
  host.setTool("sudo", null);
  await expectRefusal(host, line, /no sudo\. Run it as root, or use --user/);
});

test("an installer that changed since the command was copied is not run", async () => {
  const { shelf, userCommand } = await offer();
  addMadeUpBundle(shelf, { version: "0.1.1" });
  await expectRefusal(targetHost(), userCommand, /installer has another checksum/);
});

test("a bundle that changed is not unpacked", async () => {
  const { bundle, userCommand } = await offer();
  appendFileSync(bundle, "\0");
  await expectRefusal(targetHost(), userCommand, /bundle has another checksum/);
});

test("an agent that does not load is refused in the loader's words, and removed", async () => {
  const host = targetHost();
  const { status, stderr } = await host.paste((await offer()).userCommand as string);
  expect(stderr).toBe("warpwatch: The agent cannot run on this host: libatomic.so.1: cannot open\n");
  expect(status).toBe(2);
  expect([...filesUnder(host.home), ...readdirSync(host.tmp)]).toEqual([]);
});
