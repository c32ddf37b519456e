import { expect, test } from "vitest";
import { capabilityFeatures, capabilityOf, computeCapabilities, describeCores, describePcie, opencvSettings } from ".";

const valuesOf = (version: string) => {
  const capability = capabilityOf(version);
  return capability && Object.fromEntries(capabilityFeatures.map(({ key, value }) => [key, value(capability)]));
};

test("the table runs from 1.0 upwards, and a block never gets more than its SM has", () => {
  const versions = computeCapabilities.map(({ version }) => Number(version));
  expect(versions).toEqual([...new Set(versions)].sort((a, b) => a - b));
  expect(versions[0]).toBe(1);
  for (const row of computeCapabilities) {
    expect(row.sharedMemoryPerBlockBytes).toBeLessThanOrEqual(row.sharedMemoryPerSmBytes);
    expect(row.maxThreadsPerBlock).toBeLessThanOrEqual(row.maxThreadsPerSm);
  }
});

test("features read as the programming guide has them", () => {
  expect(valuesOf("1.1")).toMatchObject({ globalAtomics: true, sharedAtomics: false, maxThreadsPerBlock: "512" });
  expect(valuesOf("5.0")).toMatchObject({ coresPerSm: "128", doubles: true, half: false, toolkits: "6.0 to 12.9" });
  expect(valuesOf("7.5")).toMatchObject({ tensorCores: true, bfloat16: false, toolkits: "10.0 and later" });
  expect(valuesOf("10.0")).toMatchObject({ fp4: true, globalAtomics: true, sharedMemoryPerBlockBytes: "227 KiB" });
  expect(valuesOf("4.0")).toBeNull();
});

test("phrases say as much as is known", () => {
  expect(describeCores({ smCount: 5, coresPerSm: 128, cores: 640 })).toBe("5 compute units × 128 = 640 cores");
  expect(describeCores({ smCount: null, coresPerSm: 128, cores: 640 })).toBe("640 cores");
  expect(describeCores({ smCount: 1, coresPerSm: null, cores: null })).toBe("1 compute unit");
  expect(describeCores({ smCount: null, coresPerSm: 128, cores: null })).toBeNull();
  const links = [{ generation: 4, width: 16 }, { generation: 5, width: null }, null];
  expect(links.map(describePcie)).toEqual(["Gen4 x16", "Gen5", null]);
});

test("OpenCV is told of another loader only for a platform that its own hides", () => {
  const loaders = [
    { path: "/cuda/libOpenCL.so.1", names: ["libOpenCL.so.1"], platforms: [0, 1] },
    { path: "/lib/libOpenCL.so.1", names: ["libOpenCL.so"], platforms: [0] },
  ];
  expect([0, 1].map((platform) => opencvSettings({ opencvDevice: "A b:GPU:0" }, platform, loaders))).toEqual([
    "OPENCV_OPENCL_DEVICE='A b:GPU:0'",
    "OPENCV_OPENCL_RUNTIME=/cuda/libOpenCL.so.1 OPENCV_OPENCL_DEVICE='A b:GPU:0'",
  ]);
});
