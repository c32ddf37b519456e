import { chmodSync, chownSync, lchownSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { plant } from "../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { untrustedReason } from "./trust";

afterAll(cleanUp);

const tree = () =>
  plant(scratchFolder(), {
    "safe/lib.so": "",
    "safe/out": "-> ../open/lib.so",
    "safe/through": "-> ../open/back",
    "safe/loop": "-> loop",
    "open/lib.so": "",
    "open/back": "-> ../safe/lib.so",
  });

test("a file is trusted unless anyone can write it, a folder above it or a folder on the way to it", () => {
  const root = tree();
  expect(untrustedReason(`${root}/safe/through`)).toBeNull();
  chmodSync(`${root}/open`, 0o777);
  for (const path of ["open/lib.so", "safe/out", "safe/through"]) {
    expect(untrustedReason(`${root}/${path}`)).toBe(`${root}/open can be written by anyone`);
  }
  chmodSync(`${root}/open`, 0o1777);
  expect(untrustedReason(`${root}/safe/out`)).toBeNull();
  chmodSync(`${root}/open/lib.so`, 0o1666);
  expect(untrustedReason(`${root}/safe/out`)).toBe(`${root}/open/lib.so can be written by anyone`);
});

test("what cannot be examined is not trusted", () => {
  const root = tree();
  expect(untrustedReason(`${root}/safe/loop`)).toMatch(/too many symlinks/);
  expect(untrustedReason(`${root}/safe/none`)).toMatch(/ENOENT/);
});

test.runIf(process.geteuid?.() === 0)(
  "another user's file or link is not trusted, nor one that a group can write",
  () => {
    const root = tree();
    lchownSync(`${root}/safe/out`, 1234, 0);
    expect(untrustedReason(`${root}/safe/out`)).toBe(`${root}/safe/out belongs to user 1234`);
    chownSync(`${root}/safe`, 0, 50);
    chmodSync(`${root}/safe`, 0o2775);
    expect(untrustedReason(`${root}/safe/lib.so`)).toBe(`${root}/safe can be written by group 50`);
  },
);
