import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { addMadeUpBundle, packageWithoutBundles } from "../../../../tests/install/made-up-shelf";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { Installer } from ".";
import { installCommand } from "./command";

afterAll(cleanUp);

function stockedInstaller(caCertificate: string | null = null) {
  const { packageRoot, shelf } = packageWithoutBundles();
  const bundle = addMadeUpBundle(shelf, { architecture: "x86_64", glibc: "2.34" });
  const bundlesFolder = scratchFolder();
  const installer = new Installer({ packageRoot, bundlesFolder, caCertificate });
  const notes = async (hubUrl = "https://hub.example") => (await installer.commands({ hubUrl, token: "t" })).notes;
  return { installer, shelf, bundlesFolder, bundle, notes };
}

test("each architecture with a manifest is served and described, with no restart", async () => {
  const { installer, shelf, notes } = stockedInstaller();
  const arm = addMadeUpBundle(shelf, { architecture: "aarch64", glibc: "2.28" });
  const answer = await installer.routes.request("/warpwatch-agent-linux-aarch64.tar.gz");
  expect(Buffer.from(await answer.arrayBuffer())).toEqual(readFileSync(arm));
  expect(await notes()).toEqual([
    expect.stringContaining("aarch64 with glibc 2.28"),
    expect.stringContaining("x86_64 with glibc 2.34"),
  ]);
});

test("an added bundle joins or replaces the package's, and one of another version is pointed out", async () => {
  const { installer, bundlesFolder, notes } = stockedInstaller();
  addMadeUpBundle(bundlesFolder, { architecture: "aarch64", glibc: "2.31" });
  expect(await notes()).toEqual([expect.stringContaining("glibc 2.31"), expect.stringContaining("glibc 2.34")]);

  const added = addMadeUpBundle(bundlesFolder, { architecture: "x86_64", glibc: "2.28", version: "0.0.1" });
  const answer = await installer.routes.request("/warpwatch-agent-linux-x86_64.tar.gz");
  expect(Buffer.from(await answer.arrayBuffer())).toEqual(readFileSync(added));
  expect(await notes()).toEqual([
    expect.stringContaining(`${added} installs agent 0.0.1`),
    expect.stringContaining("aarch64 with glibc 2.31"),
    expect.stringContaining("x86_64 with glibc 2.28"),
  ]);
});

test("no other file is served", async () => {
  const { installer, shelf } = stockedInstaller();
  writeFileSync(join(shelf, "../private.tar.gz"), "");
  for (const path of ["/..%2Fprivate.tar.gz", "/warpwatch-agent-linux-x86_64.json"]) {
    expect((await installer.routes.request(path)).status).toBe(404);
  }
});

test("a manifest that cannot be read is named, and the others are still served", async () => {
  const { shelf, notes } = stockedInstaller();
  addMadeUpBundle(shelf, { architecture: "aarch64", format: 2 });
  expect(await notes()).toEqual([expect.stringMatching(/aarch64.json is not served.*format/), expect.any(String)]);
});

test("an address that other hosts cannot reach, or that has no TLS, is pointed out", async () => {
  const { notes } = stockedInstaller();
  expect((await notes("http://localhost:4680"))[0]).toContain("--public-url");
  expect((await notes("http://[::1]:4680"))[0]).toContain("--public-url");
  expect((await notes("http://hub.example"))[0]).toContain("unencrypted");
});

test("the installer carries a CA's certificate, and never a key from the same file", async () => {
  const pem = (kind: string, body: string) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----`;
  const { installer } = stockedInstaller(`${pem("PRIVATE KEY", "c2VjcmV0")}\n${pem("CERTIFICATE", "cHVibGlj")}`);
  const script = await (await installer.routes.request("/agent.sh")).text();
  expect(script).toContain(pem("CERTIFICATE", "cHVibGlj"));
  expect(script).not.toContain("c2VjcmV0");
});

test("any token and address stay single words of the command", () => {
  const text = fc.string({ minLength: 1 });
  // Both halves of the pipe only print what they were given.
  const spies = `echo() { printf '%s\\n' "$@"; }; sh() { cat; shift 3; printf '%s\\n' "$@"; }`;
  fc.assert(
    fc.property(text, text, (token, hubUrl) => {
      const input = `${spies}\n${installCommand({ token, hubUrl, script: "", hasPrivateCa: false })}`;
      expect(execFileSync("sh", { input, encoding: "utf8" })).toBe(`${token}\n--hub\n${hubUrl}\n`);
    }),
    { numRuns: 50 },
  );
});
