import { resolve } from "node:path";
import { expect, test } from "vitest";
import { backupPath } from "./flags";

test("a backup's path names a file", () => {
  expect(backupPath("./-")).toBe(resolve("-"));
  expect(() => backupPath("-")).toThrow("pipe");
  expect(() => backupPath("backups/")).toThrow("not a folder");
});
