import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { labelProblem, nameProblem, printable, shellWord } from "./text";

test("printable text has no controls or broken pairs, fits its limit, and stays as it is when cleaned again", () => {
  const anyUnits = fc.array(fc.nat(0xffff)).map((units) => String.fromCharCode(...units));
  fc.assert(
    fc.property(fc.oneof(anyUnits, fc.string({ unit: "binary" })), fc.integer({ min: 1, max: 20 }), (text, limit) => {
      const clean = printable(text, limit);
      expect(clean.length).toBeLessThanOrEqual(limit);
      expect(Buffer.from(clean).toString()).toBe(clean);
      expect(clean).not.toMatch(/\p{Cc}/u);
      expect(printable(clean, limit)).toBe(clean);
    }),
  );
  expect(printable("a\nb\u001b[2J\0 Grüße 😀", 50)).toBe("a b\ufffd[2J\ufffd Grüße 😀");
});

test("a shell reads quoted words back unchanged", () => {
  const words = ["", "a b", "it's", "$(id)", "`id`", "a\\", "*", "~", "x\ny", ...fc.sample(fc.string(), 50)];
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(shellWord).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test("names and labels say what is wrong with them", () => {
  expect(nameProblem("gpu-01.lab (Zürich)")).toBeNull();
  expect(nameProblem("a\nb")).toMatch(/control characters/);
  expect(nameProblem("x".repeat(254))).toMatch(/at most 253/);
  expect(labelProblem("topology.io/rack", "Row 4")).toBeNull();
  expect(labelProblem("__proto__", "x")).toMatch(/starts with a letter/);
});
