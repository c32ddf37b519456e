import { expect, test } from "vitest";
import { devicesOf, hasOpenclFault } from "./devices";

const [cpu, gpu] = [0, 1].map((platform) => ({ platform, device: 0 }));
const loader = (path, names, platforms, defaultDevice, opencvDefaultDevice, state = "ok") => ({
  path,
  names,
  platforms,
  defaultDevice,
  opencvDefaultDevice,
  state,
});
const toolkits = loader("/cuda/loader", ["libOpenCL.so.1"], [1, 0], gpu, gpu);
const unasked = loader("/tmp/loader", [], [], null, null, "untrusted");
const opencl = {
  platforms: [
    { state: "ok", devices: [{ opencvDevice: "PoCL:CPU:0" }] },
    { state: "ok", devices: [{ opencvDevice: "NVIDIA CUDA:GPU:0" }] },
  ],
  loaders: [toolkits, loader("/lib/loader", ["libOpenCL.so"], [0], cpu, null), unasked],
};

test("a GPU that OpenCV's own loader hides is not called its default", () => {
  expect(devicesOf(opencl)).toMatchObject([
    { defaults: ["default through libOpenCL.so"], forOpencv: "OPENCV_OPENCL_DEVICE=PoCL:CPU:0" },
    {
      defaults: ["default through libOpenCL.so.1"],
      forOpencv: "OPENCV_OPENCL_RUNTIME=/cuda/loader OPENCV_OPENCL_DEVICE='NVIDIA CUDA:GPU:0'",
      loaders: [toolkits],
    },
  ]);
});

test("with one loader that programs open, a default needs no qualification", () => {
  const devices = devicesOf({ ...opencl, loaders: [toolkits, unasked] });
  expect(devices.map(({ defaults }) => defaults)).toEqual([[], ["default", "OpenCV's default"]]);
});

test("a hung platform is a fault, and a loader that was not asked is none", () => {
  expect([opencl, { ...opencl, platforms: [{ state: "hung" }] }, null].map(hasOpenclFault)).toEqual([
    false,
    true,
    false,
  ]);
});
