import {
  type GpuCode,
  type GpuFacts,
  type HostBinaries,
  type HostFacts,
  type Image,
  startOf,
  targetsOf,
} from "@warpwatch/model";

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

/** On most of the fleet the first starts natively, the second by JIT and the third not at all. */
const watched: Record<string, GpuCode> = {
  "/opt/simulated/venv/torch/lib/libtorch_cuda.so": builtFor([75, 80, 86, 90, 100, 120], 120),
  "/opt/simulated/opencv/lib/libopencv_cudaimgproc.so": builtFor([50, 61, 75], 75),
  "/opt/simulated/bin/legacy-solver": builtFor([50, 70], 0),
};

/** Made-up files, judged by the real rules. */
export function binariesOf({ driverVersion: driver }: HostFacts, gpus: GpuFacts[]): HostBinaries {
  const capabilities = [...new Set(gpus.flatMap(({ computeCapability }) => computeCapability ?? []))];
  const files = Object.entries(watched).map(([path, code]) => ({
    path,
    cubin: targetsOf(code, "cubin"),
    ptx: targetsOf(code, "ptx"),
    starts: capabilities.map((gpu) => startOf(code, { gpu, driver })),
    error: null,
    watched: true,
    pids: [],
  }));
  return { files: capabilities.length > 0 ? files : [], detail: null };
}
