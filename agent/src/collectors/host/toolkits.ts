import type { InstalledTool } from "@warpwatch/model";
import { listed, MAX_CANDIDATES } from "./tools";
import type { Tree } from "./tree";

const PLACES: [folder: string, ...levels: (RegExp | string)[]][] = [
  ["/usr/local", /^cuda/],
  ["/opt", /^cuda/],
  ["/opt", "cuda", /^\d/],
  ["/opt/nvidia", /^cuda/],
  ["/opt/nvidia/hpc_sdk", /^Linux_/, /^\d+\.\d+$/, "cuda", /^\d/],
];
/** Debian and Ubuntu spread their toolkit over /usr. */
const DEBIAN = "/usr/lib/nvidia-cuda-toolkit";
const HEADER_BYTES = 2 ** 18;

function headerVersion(tree: Tree, prefix: string): string | null {
  const number = Number(tree.find(`${prefix}/include/cuda.h`, /^#define\s+CUDA_VERSION\s+(\d{4,5})\s/m, HEADER_BYTES));
  return number ? `${Math.floor(number / 1000)}.${Math.floor((number % 1000) / 10)}` : null;
}

function versionOf(tree: Tree, path: string): string | null {
  return (
    tree.find(`${path}/version.json`, /"cuda"\s*:\s*\{[^{}]*?"version"\s*:\s*"(\d[\d.]{0,31})"/) ??
    tree.find(`${path}/version.txt`, /CUDA Version (\d[\d.]{0,31})/) ??
    headerVersion(tree, path === DEBIAN ? "/usr" : path)
  );
}

/** Null when /usr/local cannot be read. */
export function cudaToolkits(tree: Tree): InstalledTool[] | null {
  const places = PLACES.flatMap(([folder, ...levels]) => tree.glob(folder, levels, MAX_CANDIDATES));
  const paths = new Set([...places, DEBIAN].flatMap((place) => tree.resolve(place) ?? []));
  const found = [...paths].flatMap((path) => {
    const hasCompiler = tree.file(`${path}/bin/nvcc`) !== null;
    const version = versionOf(tree, path) ?? (hasCompiler ? (/(\d+\.\d+)$/.exec(path)?.[1] ?? null) : null);
    // An uninstalled toolkit leaves its folder behind.
    return hasCompiler || version ? { name: "CUDA", path, version } : [];
  });
  if (found.length === 0 && !tree.list("/usr/local")) return null;
  const plainNames = ["/usr/local/cuda", DEBIAN, "/opt/cuda"].map((path) => tree.resolve(path));
  const chosen = plainNames.find((plain) => found.some(({ path }) => path === plain));
  return listed(found.map((toolkit) => ({ ...toolkit, isDefault: toolkit.path === chosen })));
}
