import { expect, test } from "vitest";
import { checkRelease } from "./floors.mjs";

const fit = { glibc: "2.28", libstdcxx: "3.4.25", extraLibraries: [], searchPaths: [] };

test("a release may need what RHEL 8 has, comparing versions by number", () => {
  expect(() => checkRelease(fit)).not.toThrow();
  expect(() => checkRelease({ ...fit, glibc: "2.3.4", libstdcxx: "3.4.9" })).not.toThrow();
});

test.each([
  [{ glibc: "2.29" }, "glibc 2.29"],
  [{ libstdcxx: "3.4.26" }, "libstdcxx 3.4.26"],
  [{ searchPaths: ["/home/builder/lib"] }, "/home/builder/lib"],
])("a release that needs %o is refused", (needs, reason) => {
  expect(() => checkRelease({ ...fit, ...needs })).toThrow(reason);
});
