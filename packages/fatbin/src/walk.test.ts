import { writeFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { plant } from "../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { explain } from "./errors";
import { walk } from "./walk";

afterAll(cleanUp);

async function found(root: string, mostEntries = 100) {
  const lines: string[] = [];
  const onError = (_: Buffer, error: unknown) => void lines.push(explain(error));
  for await (const path of walk(root, { mostEntries, onError })) lines.push(path.toString("latin1").slice(root.length));
  return lines;
}

test("lists each folder once whatever links lead there, and files before links to them", async () => {
  const root = plant(scratchFolder(), {
    "a.so": "-> lib/z.so",
    "lib/z.so": "",
    "lib/up": "-> ..",
    lib64: "-> lib",
    self: "-> self",
    dangling: "-> nowhere",
    outside: `-> ${plant(scratchFolder(), { far: "" })}`,
  });
  expect(await found(root)).toEqual(["/lib/z.so", "/a.so", "/outside/far"]);
});

test("keeps a name that is not UTF-8", async () => {
  const root = scratchFolder();
  writeFileSync(Buffer.from(`${root}/caf\xe9`, "latin1"), "");
  expect(await found(root)).toEqual(["/caf\xe9"]);
});

test("says when it stops at the limit, or cannot list a folder", async () => {
  const root = plant(scratchFolder(), { a: "", b: "", c: "" });
  expect(await found(root, 2)).toEqual(["/a", "/b", "It has more than 2 entries, which is the limit."]);
  expect(await found(`${root}/gone`)).toEqual(["There is no such file or folder."]);
});
