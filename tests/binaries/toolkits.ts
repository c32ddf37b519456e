import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryRoot } from "../support/processes";
import { lacks } from "../support/references";

const NVCC_PARTS = [
  ...["cuda-nvcc-tools", "cuda-nvvm-tools", "cuda-nvvm-impl", "cuda-crt-tools"],
  ...["nvcc-dev", "nvvm-dev", "crt-dev", "cudart-dev", "cudart-static", "cccl"].map((part) => `cuda-${part}_linux-64`),
];
const packages = {
  "12.9": NVCC_PARTS.map((name) => `${name}=12.9`),
  "13": [...NVCC_PARTS, "cuda-cuobjdump", "libnvjpeg"].map((name) => `${name}=13.0`),
};
export type Toolkit = keyof typeof packages;

export const inToolkit = (toolkit: Toolkit, path: string) =>
  join(repositoryRoot, `.cache/references/cuda-${toolkit}`, path);

export function lacksToolkit(toolkit: Toolkit) {
  const install = `micromamba create -y -p .cache/references/cuda-${toolkit} -c conda-forge --no-deps`;
  return lacks(
    existsSync(inToolkit(toolkit, "bin/nvcc")),
    `CUDA ${toolkit}`,
    `${install} ${packages[toolkit].join(" ")}`,
  );
}

export const cuobjdump = inToolkit("13", "bin/cuobjdump");

/** The targets that cuobjdump names, each with its number of images. */
export function countListed(listing: string) {
  const counts: Record<string, number> = {};
  for (const [, target, kind] of listing.matchAll(/\.sm_(\d+[af]?)\.(cubin|ptx)$/gm)) {
    const name = `${kind === "ptx" ? "compute" : "sm"}_${target}`;
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

export const run = (command: string, args: string[], cwd?: string) =>
  promisify(execFile)(command, args, { cwd, maxBuffer: 2 ** 28 });
