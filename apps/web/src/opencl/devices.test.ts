import { expect, test } from "vitest";
import { devicesOf, hasOpenclFault } from "./devices";

const opencl = {
  platforms: [
    { state: "ok", devices: [{ name: "cpu" }] },
    { state: "ok", devices: [{ name: "first" }, { name: "second" }] },
  ],
  loaders: [
    {
      state: "ok",
      platforms: [0, 1],
      defaultDevice: { platform: 0, device: 0 },
      opencvDefaultDevice: { platform: 1, device: 0 },
    },
    { state: "ok", platforms: [0], defaultDevice: { platform: 0, device: 0 }, opencvDefaultDevice: null },
    { state: "untrusted", platforms: [], defaultDevice: null, opencvDefaultDevice: null },
  ],
};

test("each device knows the loaders that show it, and whose default it is", () => {
  expect(
    devicesOf(opencl).map((each) => [each.device.name, each.loaders.length, each.isDefault, each.isOpencvDefault]),
  ).toEqual([
    ["cpu", 2, true, false],
    ["first", 1, false, true],
    ["second", 1, false, false],
  ]);
});

test("a hung platform is a fault, and a loader that was not asked is none", () => {
  expect([opencl, { ...opencl, platforms: [{ state: "hung" }] }, null].map(hasOpenclFault)).toEqual([
    false,
    true,
    false,
  ]);
});
