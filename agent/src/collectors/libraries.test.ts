import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { plant } from "../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { cachedLibraries, driverEnvironment, findLibrary, parseLoaderCache } from "./libraries";

afterAll(cleanUp);

test("the loader's cache reads as ldconfig prints it", () => {
  const printed = [...execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" }).matchAll(/^\t(\S+) .* => (.*)$/gm)];
  expect(printed.length).toBeGreaterThan(0);
  expect(cachedLibraries("")).toEqual(printed.map(([, name, path]) => ({ name, path })));
});

test("a cache that is cut or damaged gives only entries that were asked for", () => {
  const whole = readFileSync("/etc/ld.so.cache");
  const damage = fc.array(fc.tuple(fc.integer({ min: 20, max: 200 }), fc.nat(255)));
  fc.assert(
    fc.property(fc.oneof(fc.nat(100), fc.nat(whole.length)), damage, (length, changes) => {
      const file = Buffer.from(whole.subarray(0, length));
      for (const [offset, byte] of changes) file[offset] = byte;
      return parseLoaderCache(file, "libc.").every(({ name }) => name.startsWith("libc."));
    }),
  );
});

test("the search passes over a 32-bit library, and a child's over a folder that anyone can write", () => {
  const root = plant(scratchFolder(), { "32/libx.so": "\x7fELF\x01", "64/libx.so": `-> ${process.execPath}` });
  chmodSync(join(root, "32"), 0o777);
  vi.stubEnv("LD_LIBRARY_PATH", `${root}/32:${root}/64`);
  expect([findLibrary("libx.so"), findLibrary("liby.so")]).toEqual([join(root, "64/libx.so"), null]);
  expect(driverEnvironment().LD_LIBRARY_PATH).toBe(join(root, "64"));
  chmodSync(join(root, "32"), 0o1777);
  expect(driverEnvironment().LD_LIBRARY_PATH).toBe(join(root, "64"));
});
