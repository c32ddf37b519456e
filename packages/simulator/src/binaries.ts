import {
  type Facts,
  type GpuCode,
  type HostBinaries,
  type Image,
  type Status,
  startOf,
  targetsOf,
} from "@warpwatch/model";
import type { HostPlan } from "./fleet";

function builtFor(cubins: number[], ptx: number): GpuCode {
  const image = (kind: Image["kind"], architecture: number): Image => ({
    kind,
    architecture,
    variant: "",
    ptxVersion: kind === "ptx" ? 87 : null,
  });
  const images = [...cubins.map((architecture) => image("cubin", architecture)), ...(ptx ? [image("ptx", ptx)] : [])];
  return [{ images, toolkit: 12, isEmpty: false, count: 40, bytes: 2 ** 26 }];
}

const current: Record<string, GpuCode> = {
  "/opt/simulated/venv/torch/lib/libtorch_cuda.so": builtFor([75, 80, 86, 90, 100, 120], 120),
};

/** On a recent GPU the first starts by JIT, and the second not at all. */
const older: Record<string, GpuCode> = {
  "/opt/simulated/opencv/lib/libopencv_cudaimgproc.so": builtFor([50, 61, 75], 75),
  "/opt/simulated/bin/legacy-solver": builtFor([50, 70], 0),
};

/** Made-up files, judged by the real rules. */
export function binariesOf(plan: HostPlan, { host, gpus }: Pick<Facts, "host" | "gpus">): HostBinaries {
  const capabilities = [...new Set(gpus.flatMap(({ computeCapability }) => computeCapability ?? []))];
  const files = Object.entries({ ...current, ...(plan.olderBuilds && older) }).map(([path, code]) => ({
    path,
    cubin: targetsOf(code, "cubin"),
    ptx: targetsOf(code, "ptx"),
    starts: capabilities.map((gpu) => startOf(code, { gpu, driver: host.driverVersion })),
    error: null,
    watched: true,
    pids: [],
  }));
  return { files: capabilities.length > 0 ? files : [], detail: null };
}

/** The facts while these processes run. Each job maps every library that starts on its host. */
export function withMappings(facts: Facts, { gpus }: Status): Facts {
  if (!facts.binaries?.files.length) return facts;
  const jobs = gpus.flatMap(({ processes }) => processes).filter(({ type }) => type === "compute");
  const pids = [...new Set(jobs.map(({ pid }) => pid))];
  const files = facts.binaries.files.map((file) =>
    file.path.endsWith(".so") && file.starts.some(({ outcome }) => outcome !== "fails") ? { ...file, pids } : file,
  );
  return { ...facts, binaries: { ...facts.binaries, files } };
}
