import { capabilityOf, unknownGpuFacts } from "@warpwatch/model";
import { expect, test } from "vitest";
import { compare, countOf, NOT_APPLICABLE, parseSelection, queryOfSelection, sideOfGpu, suggest } from "./comparison";

const gpu = (facts) => sideOfGpu({ ...unknownGpuFacts, id: "a", vendor: "nvidia", name: "A", ...facts });
const capability = (version) => ({ gpu: null, capability: capabilityOf(version) });
const rowsOf = (...sides) =>
  Object.fromEntries(compare(sides).flatMap(({ rows }) => rows.map((row) => [row.key, row])));

test("capabilities are compared feature by feature, without the rows of cards", () => {
  const rows = rowsOf(capability("1.0"), capability("1.3"), capability("9.0"));
  expect(rows.doubles).toMatchObject({ cells: ["no", "yes", "yes"], differs: [false, true, false] });
  expect(rows.warpSize.differs).toEqual([false, false, false]);
  expect(rows.memoryTotalBytes).toBeUndefined();
});

test("a GPU does not differ from its own capability, however each writes its figures", () => {
  const reported = { computeCapability: "9.0", maxThreadsPerSm: 2048, sharedMemoryPerBlockBytes: 232_448 };
  const rows = Object.values(rowsOf(gpu(reported), capability("9.0")));
  expect(rows.filter(({ differs }) => differs.includes(true))).toEqual([]);
});

test("unknown and meaningless cells are told apart, and neither is a difference", () => {
  const sides = [gpu({ vendor: "amd", architecture: "RDNA 3" }), gpu({ computeCapability: "99.0" }), capability("8.0")];
  const rows = rowsOf(...sides);
  expect(rows.doubles.cells).toEqual([null, null, "yes"]);
  expect(rows.warpShuffle).toMatchObject({ cells: [NOT_APPLICABLE, null, "yes"], differs: [false, false, false] });
  expect(rows.architecture.cells).toEqual(["RDNA 3", null, "Ampere"]);
});

test("a GTX 16 card lacks the tensor cores of its capability", () => {
  const names = ["NVIDIA GeForce GTX 1660 Ti", "NVIDIA T1000 8GB", "Tesla T4"];
  const sides = names.map((name) => gpu({ name, computeCapability: "7.5" }));
  expect(rowsOf(...sides).tensorCores.cells).toEqual(["no", "no", "yes"]);
});

const models = [
  { name: "A100", computeCapability: "8.0", count: 5, sampleGpuId: "a" },
  { name: "H100", computeCapability: "9.0", count: 4, sampleGpuId: "h-old-driver" },
  { name: "H100", computeCapability: "9.0", count: 4, sampleGpuId: "h-new-driver" },
  { name: "H200", computeCapability: "9.0", count: 1, sampleGpuId: "h200" },
];

test("the fleet is counted across drivers, and its commonest models are suggested", () => {
  expect([countOf(models, "name", "H100"), countOf(models, "computeCapability", "9.0")]).toEqual([8, 9]);
  expect(suggest(models, null)).toEqual({ gpuIds: ["h-old-driver", "a", "h200"], versions: [] });
  expect(suggest(models, { id: "mine", name: "A100" }).gpuIds).toEqual(["mine", "h-old-driver", "h200"]);
  expect(suggest([], null)).toEqual({ gpuIds: [], versions: ["8.0", "8.9", "9.0", "10.0"] });
});

test.each([
  { gpuIds: [], versions: [] },
  { gpuIds: ["GPU-1"], versions: ["5.0", "1.0"] },
])("the selection %j survives the URL", (selection) => {
  const pairs = Object.entries(queryOfSelection(selection)).flatMap(([name, all]) => all.map((value) => [name, value]));
  expect(parseSelection(new URLSearchParams(pairs))).toEqual(selection);
});
