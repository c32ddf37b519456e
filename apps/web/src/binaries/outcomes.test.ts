import { expect, test } from "vitest";
import { binariesTone, gravestFirst, sharesText } from "./outcomes";

const file = (path, outcomes, error = null) => ({ path, error, starts: outcomes.map((outcome) => ({ outcome })) });
const files = [file("a", ["native"]), file("b", [], "truncated"), file("c", ["jit"]), file("d", ["native", "fails"])];

test("a file ranks by its worst start, and only a bad start flags the host", () => {
  expect(gravestFirst(files).map(({ path }) => path)).toEqual(["d", "c", "b", "a"]);
  expect([4, 3, 2].map((count) => binariesTone({ files: files.slice(0, count) }))).toEqual(["fault", "warning", null]);
});

test("shares of nothing are left out", () => {
  expect(sharesText({ nativePercent: 97, jitPercent: 0, unusablePercent: 3 })).toBe("97 % native, 3 % unusable");
});
