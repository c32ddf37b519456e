import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { startOf } from "@warpwatch/model";
import { afterAll, describe, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../support/processes";
import { codeIn, countImages, fixture, written } from "./files";
import { countListed, cuobjdump, inToolkit, lacksToolkit, run } from "./toolkits";

afterAll(cleanUp);

async function expectAgreement(path: string) {
  const listed = countListed((await run(cuobjdump, ["--list-elf", "--list-ptx", path])).stdout);
  expect(Object.keys(listed), path).not.toEqual([]);
  expect(countImages(codeIn(path)), path).toEqual(listed);
}

const outcomes = (path: string, ...gpus: string[]) =>
  gpus.map((gpu) => startOf(codeIn(path), { gpu, driver: "580" }).outcome);

describe.skipIf(lacksToolkit("12.9") || lacksToolkit("13"))("cuobjdump lists the same images", () => {
  test.for([
    ["13", "lib/libnvjpeg.so.13"],
    ["13", "targets/x86_64-linux/lib/libcudadevrt.a"],
    ["12.9", "targets/x86_64-linux/lib/libcudadevrt.a"],
  ] as const)("in CUDA %s's %s, which starts natively", async ([toolkit, path]) => {
    await expectAgreement(inToolkit(toolkit, path));
    expect(new Set(outcomes(inToolkit(toolkit, path), "7.5", "8.6", "9.0", "10.0", "12.0"))).toEqual(
      new Set(["native"]),
    );
  });

  test.for(["12.9", "13"] as const)("in what nvcc %s compiles and links", async (toolkit) => {
    const folder = scratchFolder();
    const nvcc = (line: string) => run(inToolkit(toolkit, "bin/nvcc"), line.split(" "), folder);
    copyFileSync(fixture("../kernel.cu"), join(folder, "kernel.cu"));
    written(join(folder, "main.c"), "int main() {}");
    const targets = ["80,code=[sm_80,compute_80]", "90a,code=sm_90a", "100f,code=[sm_100f,compute_100f]"];
    await nvcc(`-c kernel.cu -Xcompiler -fPIC ${targets.map((target) => `-gencode arch=compute_${target}`).join(" ")}`);
    await nvcc("main.c kernel.o -o program");
    await nvcc("-shared kernel.o -o library.so");
    await nvcc("-dc kernel.cu -arch=sm_86 -o separate.o");
    await nvcc("main.c separate.o -arch=sm_86 -o separate");
    await nvcc("-lib kernel.o separate.o -o both.a");
    for (const name of ["kernel.o", "program", "library.so", "separate.o", "separate", "both.a"]) {
      await expectAgreement(join(folder, name));
    }
    // The linker's own container, for 5.2 or 7.5, has no kernels. Device linking drops the PTX.
    expect(outcomes(join(folder, "program"), "5.2", "7.5", "9.0", "10.3", "12.0").join()).toBe(
      "fails,fails,native,native,jit",
    );
    expect(outcomes(join(folder, "separate"), "8.9", "9.0")).toEqual(["native", "fails"]);
  });
});
