import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cudaAttributes } from "../../agent/src/addon/cuda";
import { cl } from "../../agent/src/addon/opencl";
import { repositoryRoot } from "../support/processes";
import { lacks } from "../support/references";

const target = process.arch === "arm64" ? "sbsa-linux" : "x86_64-linux";
const cudaHeaders = join(repositoryRoot, ".cache/references/cuda-13/targets", target, "include");
const getCuda = "micromamba create -y -p .cache/references/cuda-13 -c conda-forge cuda-nvcc=13";

/** Compiles only if every claim holds. */
function expectToHold(preamble: string, claims: string[]): void {
  const input = [preamble, ...claims.map((claim) => `static_assert(${claim});`)].join("\n");
  const folders = ["-I", join(repositoryRoot, "agent/native/src"), "-isystem", cudaHeaders];
  const args = ["-std=c++17", "-fsyntax-only", ...folders, "-x", "c++", "-"];
  expect(spawnSync("c++", args, { input, encoding: "utf8" })).toMatchObject({ stderr: "", status: 0 });
}

const constants = (prefix: string, table: Record<string, number>) =>
  Object.entries(table).map(([name, value]) => `${prefix}${name} == ${value}`);

test.skipIf(lacks(existsSync("/usr/include/CL/cl_icd.h"), "cl_icd.h", "apt install opencl-c-headers"))(
  "the Khronos headers agree with our constants, sizes and offsets",
  () => {
    const preamble = `
      #define CL_TARGET_OPENCL_VERSION 300
      #include <CL/cl_icd.h>
      #include "opencl/library.h"
      using namespace warpwatch::opencl;`;
    const entries = {
      platforms: "PlatformIDs",
      platformInfo: "PlatformInfo",
      devices: "DeviceIDs",
      deviceInfo: "DeviceInfo",
    };
    expectToHold(preamble, [
      ...constants("CL_", cl),
      ...Object.entries(entries).map(
        ([ours, theirs]) => `offsetof(Dispatch, ${ours}) == offsetof(cl_icd_dispatch, clGet${theirs})`,
      ),
      "kSuccess == CL_SUCCESS && kInvalidOperation == CL_INVALID_OPERATION",
      "sizeof(Status) == sizeof(cl_int) && sizeof(DeviceType) == sizeof(cl_device_type) && sizeof(cl_device_info) == 4",
      "CL_UUID_SIZE_KHR == 16 && sizeof(cl_device_pci_bus_info_khr) == 16",
      "offsetof(cl_device_pci_bus_info_khr, pci_bus) == 4 && offsetof(cl_device_pci_bus_info_khr, pci_device) == 8",
    ]);
  },
);

test.skipIf(lacks(existsSync(join(cudaHeaders, "cuda.h")), "NVIDIA's cuda.h", getCuda))(
  "NVIDIA's cuda.h agrees with our constants and sizes",
  () => {
    expectToHold('#include <cuda.h>\n#include "cuda/library.h"\nusing namespace warpwatch::cuda;', [
      ...constants("CU_DEVICE_ATTRIBUTE_", cudaAttributes),
      "int(kSuccess) == CUDA_SUCCESS && int(kNotFound) == CUDA_ERROR_NOT_FOUND && sizeof(Status) == sizeof(CUresult)",
      "sizeof(Uuid) == sizeof(CUuuid) && sizeof(Device) == sizeof(CUdevice)",
    ]);
  },
);
