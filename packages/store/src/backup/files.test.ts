import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { requireRoom, writeWhole } from "./files";

afterAll(cleanUp);

test("a file is replaced whole or not at all, and what a killed writer left is cleared", async () => {
  const folder = scratchFolder();
  const file = join(folder, "backup");
  const abandoned = join(folder, ".warpwatch-0123456789ab.partial");
  for (const path of [file, abandoned]) writeFileSync(path, "old");
  utimesSync(abandoned, 0, 0);
  const failing = writeWhole(file, async (write) => {
    await write(Buffer.from("half"));
    throw new Error("midway");
  });
  await expect(failing).rejects.toThrow("midway");
  expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([["backup"], "old"]);

  expect(await writeWhole(file, (write) => write(Buffer.from("newer")))).toBe(5);
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["newer", 0o600]);
  await expect(writeWhole(folder, async () => {})).rejects.toThrow("not a regular file");
});

test("a disk without room is named", async () => {
  await expect(requireRoom(scratchFolder(), 2 ** 60)).rejects.toThrow(/disk of .* is too full: \d+ MiB free/);
});
