import { chmodSync } from "node:fs";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { plant } from "../../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { findInstallation } from "./installed";

afterAll(cleanUp);
afterEach(() => void vi.unstubAllEnvs());

/** `shared` is like /tmp. */
function installation(vendors: string) {
  const root = scratchFolder();
  plant(root, {
    "lib/libOpenCL.so.1": "",
    "shared/note": "",
    "vendors/gone.icd": `${root}/lib/gone.so`,
    "vendors/open.icd": `${root}/shared/build/gone.so`,
  });
  chmodSync(`${root}/shared`, 0o1777);
  vi.stubEnv("LD_LIBRARY_PATH", `${root}/lib`);
  vi.stubEnv("OCL_ICD_VENDORS", `${root}/${vendors}`);
  vi.stubEnv("OCL_ICD_FILENAMES", "");
  return { ...findInstallation(), root, reason: `${root}/shared can be written by anyone` };
}

test.for(["shared", "shared/missing"])("a loader is not trusted to search %s, where anyone can add a file", (path) => {
  const { loaders, reason } = installation(path);
  expect(loaders[0].distrust).toBe(reason);
});

test("a missing driver counts only if someone else could supply it", () => {
  const { loaders, drivers, root, reason } = installation("vendors");
  expect(loaders[0].distrust).toBeNull();
  expect(drivers).toMatchObject([{ path: `${root}/shared/build/gone.so`, distrust: reason }]);
});
