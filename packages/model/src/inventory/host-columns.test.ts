import { expect, test } from "vitest";
import { factsSchema } from "../schemas/facts";
import { cellOf } from "./column";
import { requireColumn } from "./columns";

const platforms = ["GPU", "CPU"].map((name) => ({
  name: `for ${name}`,
  state: "ok",
  devices: [{ name, type: name.toLowerCase(), vectorWidths: {} }],
}));

function loader(names: string[], platform: number) {
  const defaultDevice = { platform, device: 0 };
  const opencvDefaultDevice = platform === 0 ? defaultDevice : null;
  return { path: "/lib", names, state: "ok", platforms: [platform], defaultDevice, opencvDefaultDevice };
}

function cells(opencl: object, ...keys: string[]) {
  const facts = factsSchema.parse({ host: { hostname: "a" }, gpus: [], opencl });
  return keys.map((key) => cellOf(requireColumn(key), { facts, gpu: null }));
}

test("a default device is that of the loader which the program opens", () => {
  const defaults = (...loaders: object[]) =>
    cells({ platforms, loaders }, "openclDefaultDevice", "opencvDefaultDevice");
  expect(defaults(loader(["libOpenCL.so.1"], 0))).toEqual(["GPU", "GPU"]);
  expect(defaults(loader(["libOpenCL.so.1"], 0), loader(["libOpenCL.so"], 1))).toEqual(["GPU", "none"]);
  expect(defaults(loader([], 0), loader(["libOpenCL.so.1"], 1))).toEqual(["CPU", "none"]);
});

test.each([
  ["ok", [[], [], "none"]],
  ["hung", [null, null, null]],
  ["skipped", [null, null, null]],
])("a loader that is %s and shows nothing reads %j", (state, expected) => {
  const opencl = { platforms: [], loaders: [{ path: "/lib", names: ["libOpenCL.so.1"], state, platforms: [] }] };
  expect(cells(opencl, "openclPlatforms", "openclDevices", "opencvDefaultDevice")).toEqual(expected);
});
