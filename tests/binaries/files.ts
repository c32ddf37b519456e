import { closeSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openRegular, readGpuCode } from "@warpwatch/fatbin";
import { type GpuCode, targetsOf } from "@warpwatch/model";
import { repositoryRoot, scratchFolder, startProcess } from "../support/processes";
import { run } from "./toolkits";

/** Real output of nvcc and of linkers, which build-fixtures.sh makes. */
export const fixture = (name: string) => join(repositoryRoot, "tests/binaries/fixtures", name);

export function codeIn(path: string) {
  const descriptor = openRegular(path);
  try {
    return readGpuCode(descriptor, dirname(path));
  } finally {
    closeSync(descriptor);
  }
}

export function targetsIn(path: string) {
  const code = codeIn(path);
  return (["cubin", "ptx", "lto"] as const).flatMap((kind) => targetsOf(code, kind)).join(" ");
}

/** The number of images of each target that cuobjdump would list. */
export function countImages(code: GpuCode) {
  const counts: Record<string, number> = {};
  for (const group of code) {
    for (const image of group.images.filter(({ kind }) => kind !== "lto")) {
      const [name = ""] = targetsOf([{ ...group, images: [image] }], image.kind);
      counts[name] = (counts[name] ?? 0) + group.count;
    }
  }
  return counts;
}

export function written(path: string, ...parts: (Uint8Array | string)[]) {
  writeFileSync(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return path;
}

/** A process that waits, having loaded a library around one of the fixtures' fat binaries. */
export async function startJob(name: string) {
  const library = join(scratchFolder(), `${name}.so`);
  const source = written(`${library}.s`, `.section .nv_fatbin,"a"\n.incbin "${fixture(name)}.fatbin"\n.text\nnop\n`);
  await run("cc", ["-shared", "-nostdlib", "-Wl,-z,noexecstack", source, "-o", library]);
  const job = startProcess("sh", ["-c", "echo ready; read line"], { LD_PRELOAD: library });
  await job.printed(/ready/);
  return job;
}
