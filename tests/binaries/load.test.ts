import { startOf } from "@warpwatch/model";
import { expect, test } from "vitest";
import { codeIn, fixture } from "./files";

const start = (name: string, gpu: string, driver: string | null = null) =>
  startOf(codeIn(fixture(name)), { gpu, driver });

test.for([
  ["sm_90", "native"],
  ["sm_90a", "native"],
  ["sm_80-compute_80", "jit"],
  ["compute_75", "jit"],
  ["compute_90a", "jit"],
  ["sm_80", "fails"],
  ["sm_89", "fails"],
  ["sm_100-compute_100", "fails"],
])("nvcc's %s, as seen at load on an H100 with driver 580: %s", ([name, outcome]) => {
  expect(start(`${name}.fatbin`, "9.0", "580").outcome).toBe(outcome);
});

test.for([
  ["cuda-12.9.o", "8.6", "525.60.13", "native", /sm_80/],
  ["cuda-12.9.o", "8.6", "470", "fails", /CUDA 12, which needs driver 525/],
  ["cuda-12.9-lz4.fatbin", "8.0", "470", "fails", /CUDA 12, which needs driver 525/],
  ["cuda-12.9-zstd.fatbin", "8.0", "470", "fails", /CUDA 12, which needs driver 525/],
  ["cuda-13.o", "8.6", "575.57.08", "fails", /CUDA 13, which needs driver 580/],
  ["sm_90.fatbin", "9.0", "570", "fails", /CUDA 13/],
  ["cuda-12.9-sm_100a.cubin", "10.0", "570", "native", /sm_100a/],
  ["cuda-12.9.o", "9.0", "570", "fails", /PTX \(compute_80\) is version 8\.8, which needs driver 575/],
  ["cuda-12.9.o", "9.0", "575", "jit", /compute_80/],
  ["compute_100f.fatbin", "10.3", "580", "jit", /compute_100f/],
  ["compute_100f.fatbin", "12.0", "580", "fails", /No kernel image/],
  ["lto_80.fatbin", "8.0", "580", "fails", /only link-time code \(lto_80\)/],
  ["cuda-12.9-empty.fatbin", "8.0", "580", "no-gpu-code", /no kernels/],
  ["cuda-13-empty.fatbin", "8.0", "580", "no-gpu-code", /no kernels/],
] as const)("%s on %s with driver %s: %s", ([name, gpu, driver, outcome, reason]) => {
  expect(start(name, gpu, driver)).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
});
