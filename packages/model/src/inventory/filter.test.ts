import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../errors";
import { factsSchema, gpuFactsSchema, hostFactsSchema } from "../schemas/facts";
import { cellOf } from "./column";
import { inventoryColumns } from "./columns";
import { formatFilter, matcherOf, parseFilter } from "./filter";
import { versionOrder } from "./versions";

const facts = factsSchema.parse({
  host: {
    hostname: "a",
    driverVersion: "570.86.15",
    cudaToolkits: ["12.10", "11.8"].map((version) => ({ name: "CUDA", path: version, version, isDefault: false })),
    compilers: [],
  },
  gpus: [
    {
      id: "g",
      vendor: "nvidia",
      name: 'RTX "Ada", 6000',
      computeCapability: "8.9",
      memoryTotalBytes: 48 * 2 ** 30,
      migEnabled: false,
    },
  ],
});
const record = { name: "a", state: "online", agentVersion: null, simulated: false, labels: { "k8s.io/zone": "?" } };
const subject = { facts, gpu: facts.gpus[0] ?? null, record };

test.each([
  ["", true],
  ["driverVersion=570, driverVersion<=570, driverVersion>=570.86, driverVersion<570.100", true],
  ["driverVersion>570", false],
  ["driverVersion=57", false],
  ["computeCapability<12.0,computeCapability>8.6", true],
  ["memoryTotalBytes=48GiB,memoryTotalBytes>48GB,memoryTotalBytes!=48", true],
  ['gpuName~"""ada"", 6"', true],
  ["gpuName=RTX", false],
  ["gpuName!~H100,vendor=NVIDIA,migEnabled=false", true],
  ["eccEnabled=?,migEnabled!=?", true],
  ["eccEnabled!=true", false],
  ["cores<1", false],
  ["cudaToolkits>12.9,cudaToolkits<12,cudaToolkits!=13", true],
  ["cudaToolkits!=11.8", false],
  ["compilers!~gcc,compilers!=?,installedKernels=?", true],
  ['label.k8s.io/zone="?",label.constructor=?', true],
])("%s is %s", (text, expected) => {
  expect(matcherOf(parseFilter(text))(subject)).toBe(expected);
});

test.each([
  ["driver=5", /no column "driver"; try driverVersion/],
  ["cores", /"cores" is not a condition/],
  ['gpuName="open', /not a condition/],
  ["cores>many", /takes a number/],
  ["cores=", /takes a number/],
  ["gpuName>a", /gpuName takes = != ~ !~/],
  ["cores<?", /goes with = or !=/],
  ["eccEnabled=1", /true or false/],
  ["cores>1,".repeat(33), /at most 32 conditions/],
  [`os=${"x".repeat(5000)}`, /at most 4096 characters/],
])("refusal %#", (text, message) => {
  expect(() => parseFilter(text)).toThrow(message);
});

const tricky = fc.string({ unit: fc.constantFrom(...',"?=~<! \tos1') });

test("a filter reads back as it was written, and junk gets a UserError", () => {
  const condition = fc.record({
    column: fc.constant("os"),
    operator: fc.constantFrom("=", "!="),
    value: fc.option(tricky),
  });
  fc.assert(fc.property(fc.array(condition), (all) => void expect(parseFilter(formatFilter(all))).toEqual(all)));
  fc.assert(
    fc.property(tricky, (text) => {
      try {
        return parseFilter(`os${text}`).length > 0;
      } catch (error) {
        return error instanceof UserError;
      }
    }),
  );
});

test("versions sort by their numbers", () => {
  const sorted = ["5.15.0-9", "5.15.0-100-generic", "5.15.0-100-lowlatency", "6.8", "6.8.0", "6.11.0"];
  fc.assert(
    fc.property(fc.shuffledSubarray(sorted, { minLength: 6 }), (all) => `${all.sort(versionOrder)}` === `${sorted}`),
  );
});

test("every fact of a host or GPU has a column, under a key of its own", () => {
  const read = new Set<unknown>();
  const spied = <T extends object>(target: T, prefix: string) =>
    new Proxy(target, { get: (_, key) => read.add(prefix + String(key)) && target[key] });
  const watched = { facts: { ...facts, host: spied(facts.host, "host.") }, gpu: spied(facts.gpus[0], "gpu.") };
  for (const column of inventoryColumns) cellOf(column, watched);
  const fields = [
    ...Object.keys(hostFactsSchema.shape).map((key) => `host.${key}`),
    ...Object.keys(gpuFactsSchema.shape).map((key) => `gpu.${key}`),
  ];
  expect(fields.filter((field) => !read.has(field))).toEqual([]);
  expect(new Set(inventoryColumns.map(({ key }) => key)).size).toBe(inventoryColumns.length);
});
