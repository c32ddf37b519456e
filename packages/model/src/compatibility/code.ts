/** One build of a container's kernels. */
export interface Image {
  /** Machine code, PTX for the driver to compile, or intermediate code for the linker. */
  kind: "cubin" | "ptx" | "lto";
  /** A compute capability times ten, such as 90. */
  architecture: number;
  /** `a` is for that capability alone, `f` for its family. */
  variant: "" | "a" | "f";
  /** The PTX version times ten. Null for the other kinds. */
  ptxVersion: number | null;
}

/** Containers that were built alike. Of each container the driver loads one image. */
export interface ContainerGroup {
  images: Image[];
  /** The major version of the toolkit that built them, where they show it. */
  toolkit: number | null;
  /** The linker adds a container with no kernels, for its own default target. */
  isEmpty: boolean;
  count: number;
  bytes: number;
}

/** All the GPU code in a file. */
export type GpuCode = ContainerGroup[];

const prefixes = { cubin: "sm", ptx: "compute", lto: "lto" };

/** The distinct targets of one kind as nvcc spells them, oldest first. */
export function targetsOf(code: GpuCode, kind: Image["kind"]): string[] {
  const names = code
    .flatMap(({ images }) => images.filter((image) => image.kind === kind))
    .sort((a, b) => a.architecture - b.architecture || a.variant.length - b.variant.length)
    .map(({ architecture, variant }) => `${prefixes[kind]}_${architecture}${variant}`);
  return [...new Set(names)];
}

export const majorOf = (architecture: number): number => Math.floor(architecture / 10);

/** 90 gives "9.0", for compute capabilities and PTX versions alike. */
export const dotted = (tenths: number): string => (tenths / 10).toFixed(1);

/** A compute capability as people type it (9.0, 90, sm_90, 9), in the form "9.0". Null for anything else. */
export function parseCapability(text: string): string | null {
  const [, prefix, digits] = /^(sm_?|compute_)?([1-9]\d?\.\d|[1-9]\d{0,2})[af]?$/i.exec(text.trim()) ?? [];
  if (digits === undefined) return null;
  // A bare 12 means Blackwell, and sm_12 a card of 2009.
  const isInTenths = !digits.includes(".") && Number(digits) >= (prefix ? 10 : 20);
  return dotted(Number(digits) * (isInTenths ? 1 : 10));
}

/** Jetson and DRIVE. Thor is 10.1 to CUDA 12 and 11.0 to CUDA 13. */
const TEGRA = [32, 53, 62, 72, 87, 88, 101, 110];

/** Whether an image suits a GPU, whatever the driver. */
export function suits({ kind, architecture, variant }: Image, gpu: number): boolean {
  if (kind === "lto" || gpu < architecture) return false;
  if (gpu === architecture) return true;
  if (variant === "a") return false;
  if (kind === "ptx" && variant === "") return true;
  return majorOf(gpu) === majorOf(architecture) && !TEGRA.includes(gpu) && !TEGRA.includes(architecture);
}
