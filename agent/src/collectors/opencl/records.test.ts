import { type GpuFacts, limits, openclSchema, unknownGpuFacts } from "@warpwatch/model";
import { expect, test } from "vitest";
import { readDevice } from "./device";
import { openclOf } from "./records";
import { emptyPlatform, type FoundPlatform } from "./task";

function platform(name: string, ...deviceNames: string[]): FoundPlatform {
  const { facts, clues } = readDevice(() => null);
  const devices = deviceNames.map((name) => ({
    facts: { ...facts, name, type: "gpu" as const },
    clues: { ...clues, vendorId: 0x1002 },
  }));
  return { ...emptyPlatform(name), devices };
}

function devicesOf(platforms: FoundPlatform[], gpuNames: string[] = []) {
  const gpus = gpuNames.map(
    (name, index): GpuFacts => ({ ...unknownGpuFacts, id: `gpu${index}`, vendor: "amd", name }),
  );
  const opencl = openclOf(
    { loaders: [{ path: "/a", names: [], state: "ok", detail: null, platforms }], alone: [] },
    gpus,
  );
  expect(openclSchema.parse(opencl)).toEqual(opencl);
  expect(JSON.stringify(opencl).length).toBeLessThan(limits.messageBytes / 10);
  return opencl.platforms.flatMap(({ devices }) => devices);
}

const opencvValues = (...platforms: FoundPlatform[]) => devicesOf(platforms).map(({ opencvDevice }) => opencvDevice);

test("OpenCV counts through every platform whose name holds the first field", () => {
  const values = opencvValues(platform("Intel HD", "a"), platform("Intel", "b"), platform("Mesa: new", "c"));
  expect(values).toEqual(["Intel HD:GPU:0", "Intel:GPU:1", "Mesa:GPU:0"]);
});

test("beyond the tenth device, OpenCV can select only by a name of its own", () => {
  const values = opencvValues(platform("P", ...Array(11).fill("Same"), "Other"));
  expect(values.slice(9)).toEqual(["P:GPU:9", null, "P:GPU:Other"]);
});

test.for([
  [["gfx1030"], ["Navi 21"], ["gpu0"]],
  [
    ["Two", "One"],
    ["One", "Two"],
    ["gpu1", "gpu0"],
  ],
  [
    ["Same", "Same"],
    ["Same", "Same"],
    [null, null],
  ],
  [["Same"], ["Same", "Same"], [null]],
  [["Same", "Same"], ["Same"], [null, null]],
])("with no address, devices %j join GPUs %j only beyond doubt", ([devices = [], gpus, ids]) => {
  expect(devicesOf([platform("P", ...(devices as string[]))], gpus as string[]).map(({ gpuId }) => gpuId)).toEqual(ids);
});

test("more devices than fit in a message are cut", () => {
  const platforms = ["A", "B", "C"].map((name) => platform(name, ...Array(500).fill("x".repeat(256))));
  expect(devicesOf(platforms).length).toBeGreaterThan(50);
});
