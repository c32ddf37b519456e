import { readFileSync } from "node:fs";
import { type Rules, ruleLimits, rulesFileSchema } from "@warpwatch/model";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Lexer } from "yaml";
import { cases } from "../../../../tests/support/fuzz";
import { HttpProblem } from "../http/problem";
import { readRulesFile, writeRulesFile } from "./file";

const example = readFileSync(new URL("../../../../docs/rules.example.yaml", import.meta.url), "utf8");

function errorsOf(text: string) {
  try {
    readRulesFile(text);
  } catch (error) {
    if (!(error instanceof HttpProblem)) throw error;
    return error.extra.errors?.map(({ field, message }) => `${field} ${message}`) ?? [];
  }
  return [];
}

describe("a rules file", () => {
  test("keeps as typed what YAML would make a number or a boolean", () => {
    const [training, vision] = readRulesFile(example).policies;
    expect(training?.needs).toEqual({ minDriverVersion: "535.10", gpuCount: 8, minComputeCapability: "8.0" });
    expect(vision).toMatchObject({ labels: { opencv: "on" }, needs: { imageSupport: true } });
    const text = "version: 1\ntunings:\n- { check: drift, enabled: No, labels: { rack: 007, no: no, on: 1e3 } }";
    expect(readRulesFile(text).tunings).toEqual([
      { check: "drift", enabled: false, labels: { rack: "007", no: "no", on: "1e3" } },
    ]);
  });

  test("reads the same with a byte-order mark, CRLF or CR", () => {
    for (const end of ["\r\n", "\r"]) {
      expect(readRulesFile(`\ufeff${example.replaceAll("\n", end)}`)).toEqual(readRulesFile(example));
    }
  });

  test("may leave a section empty, and merge one entry into another", () => {
    const text = "version: 1\npolicies:\ntunings:\n- &a { check: drift, enabled: false }\n- { <<: *a, check: policy }";
    expect(readRulesFile(text)).toMatchObject({ policies: [], tunings: [{}, { check: "policy", enabled: false }] });
  });

  test("has all its errors named at once, by line and column, with what was likely meant", () => {
    const broken = example
      .replace("check: drift", "check: drfit")
      .replace("holdSeconds: 600", "holdSeconds: 10m")
      .replace("gpuCount: 8", "gpu_count: 8")
      .replace("name: vision", "name: vision\n    name: other")
      .replace("metric: temperatureCelsius", "metric: temperature")
      .replace("threshold: 200", "treshold: 200");
    expect(errorsOf(broken)).toEqual([
      '9:12 there is no check "drfit". Did you mean drift?',
      "12:18 holdSeconds: must be a whole number of seconds from 0 to 86400",
      '20:7 "gpu_count" is not a key here. Did you mean gpuCount?',
      '23:5 the key "name" is given twice',
      '33:13 metric: "temperature" is not known. Did you mean temperatureCelsius?',
      '41:5 "treshold" is not a key here. Did you mean threshold?',
    ]);
  });

  const tuning = "\n- { check: drift, enabled: false }";
  const rule = "version: 1\nthresholds:\n- { name: a, metric: cpuPercent, comparison: above, threshold:";
  const bomb = [..."bcdefghi"].map((name, at) => `${name}: &${name} [${`*${"abcdefgh"[at]},`.repeat(9)}]`).join("\n");
  test.each([
    ["", "1:1 the file is empty"],
    ["# nothing yet\n", "1:1 the file is empty"],
    ["tunings: []", "1:1 version: is missing"],
    ["version: 2", "1:10 version: must be 1"],
    ["- a", "1:1 the file: must be a mapping"],
    ["version: 1\ntunings:\n\t- check: drift", "3:1 YAML is indented with spaces"],
    ["version:\u00a01", "1:9 this looks like a space"],
    ["version: 1\n---\nversion: 1", "2:1 the file must be one YAML document"],
    ["version: 1\ntunings: *a", '2:10 there is no anchor "a"'],
    ["version: 1\ntunings: &a [*a]", "2:14 the entry: must be a mapping"],
    ["version: 1\ntunings: !secret x", "2:10 Unresolved tag"],
    ["version: 1\ntunings: { check: drift }", "2:10 tunings: must be a list"],
    ["version: 1\n__proto__: x", '2:1 "__proto__" is not a key here'],
    [`version: 1\ntunings:${tuning}${tuning}`, "4:3 there is a tuning drift above already"],
    ["version: 1\ntunings:\n- check: drift", "3:3 the entry: must set enabled, severity or holdSeconds"],
    ["version: 1\ntunings:\n- { check: rule:gone, enabled: false }", '3:12 there is no check "rule:gone"'],
    [`${rule} 100 }`, "3:64 threshold: cpuPercent runs from 0 to 100, so it is never above 100"],
    [`${rule} 90% }`, "3:64 threshold: must be a number, with no unit"],
    [`a: &a [x]\n${bomb}`, "2:8 the aliases cannot be expanded"],
    [`a: ${"[".repeat(5000)}`, "this is nested too deeply"],
    ["#".repeat(ruleLimits.fileBytes + 1), "text may hold at most 1000000 bytes"],
    ["- a\n".repeat(ruleLimits.fileBytes / 4), "text may hold at most 320000 YAML tokens"],
  ])("is refused with the cause (%#)", (text, message) => {
    expect(errorsOf(text)).toContainEqual(expect.stringContaining(message));
  });

  test("comes back from its export as it was", () => {
    const awkward = fc.constantFrom("on", "null", "~", "", "8.0", "0x1F", "a: b", "#", "<<", " x ", "é", "*a");
    const word = fc.constantFrom("on", "null", "8.0", "007", "a.b");
    const text = fc.oneof(awkward, fc.string());
    fc.assert(
      fc.property(
        word,
        fc.dictionary(word, text),
        text,
        fc.double({ min: 0, max: 99, noNaN: true }),
        (name, labels, advice, at) => {
          const file = {
            version: 1,
            tunings: [{ check: `rule:${name}`, labels, holdSeconds: 0 }],
            policies: [{ name, labels, needs: { driverVersion: "535.10" } }],
            thresholds: [{ name, labels, advice, metric: "cpuPercent", comparison: "above", threshold: at }],
          };
          const rules: Rules = rulesFileSchema.parse(file);
          expect(readRulesFile(writeRulesFile(rules))).toEqual(rules);
        },
      ),
      { numRuns: 20 },
    );
  });

  test("has no more tokens in the densest export than the limit allows", () => {
    const labels = Object.fromEntries([..."abcdefghijklmnopqrstuvwxyz0123456789"].map((key) => [key, "x"]));
    const rules = { tunings: [{ check: "drift", labels, enabled: false }], policies: [], thresholds: [] };
    const tokensPerByte = [...new Lexer().lex(writeRulesFile(rules))].length / JSON.stringify(rules.tunings).length;
    expect(tokensPerByte * ruleLimits.rulebookBytes).toBeLessThanOrEqual(ruleLimits.fileTokens);
  });

  test("is read or refused, however it is damaged", () => {
    const scrap = fc.string({ unit: fc.constantFrom(..."\n\t :-[]{}&*!|>?'\"#%<a1"), maxLength: 6 });
    fc.assert(
      fc.property(fc.nat(example.length), fc.nat(20), scrap, (at, cut, inserted) => {
        const errors = errorsOf(example.slice(0, at) + inserted + example.slice(at + cut));
        for (const error of errors) expect(error).toMatch(/^[1-9]\d*:[1-9]\d* \S/);
      }),
      { numRuns: cases(20) },
    );
  });
});
