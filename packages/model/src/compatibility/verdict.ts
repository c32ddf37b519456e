import { type ContainerGroup, type GpuCode, type Image, majorOf, suits } from "./code";
import { isAtLeast, oldestDriverFor } from "./drivers";

/** How the driver loads a container. `image` is the one that it picks. */
export interface Load {
  group: ContainerGroup;
  outcome: "native" | "jit" | "fails";
  image: Image | undefined;
}

/** A null driver is taken to be new enough. */
export function loadOf(group: ContainerGroup, gpu: number, driver: string | null): Load {
  const usable = group.images
    .filter((image) => suits(image, gpu) && (driver === null || isAtLeast(driver, oldestDriverFor(image, group) ?? "")))
    .sort((a, b) => b.architecture - a.architecture);
  const image = usable.find(({ kind }) => kind === "cubin") ?? usable[0];
  if (!image) return { group, image, outcome: "fails" };
  return { group, image, outcome: image.kind === "cubin" ? "native" : "jit" };
}

export function totalOf(loads: Load[], measure: "count" | "bytes"): number {
  return loads.reduce((sum, { group }) => sum + group[measure], 0);
}

/** By number and by size, since cuBLASLt has thousands of tiny containers beside a few dozen large ones. */
function sharesOf(part: Load[], whole: Load[]): number[] {
  return (["count", "bytes"] as const).map((measure) => totalOf(part, measure) / (totalOf(whole, measure) || 1));
}

const SUBSTANTIAL_SHARE = 0.1;

const isSubstantial = (part: Load[], whole: Load[]): boolean => Math.max(...sharesOf(part, whole)) >= SUBSTANTIAL_SHARE;

/** Built for several generations, and so not meant for one architecture. */
function isGeneral({ images }: ContainerGroup): boolean {
  const plain = images.filter(({ variant }) => variant === "");
  return new Set(plain.map(({ architecture }) => majorOf(architecture))).size > 1;
}

function isOutdated({ group, outcome }: Load, gpu: number): boolean {
  return outcome === "fails" && group.images.every(({ architecture }) => architecture < gpu);
}

/** The containers that are loaded at the start. Beside others, those with LTO code are parts to link later. */
function decisive(loads: Load[]): Load[] {
  const finished = loads.filter(({ group }) => group.images.every(({ kind }) => kind !== "lto"));
  return finished.length > 0 ? finished : loads;
}

export interface Verdict {
  outcome: Load["outcome"];
  /** The loads that it rests on, the largest first. */
  grounds: Load[];
}

/** One outcome for a file, in which a container that is meant for another architecture is no fault. */
export function verdictOf(code: GpuCode, gpu: number, driver: string | null): Verdict {
  const loads = decisive(code.map((group) => loadOf(group, gpu, driver))).sort((a, b) => b.group.bytes - a.group.bytes);
  const having = (outcome: Load["outcome"]): Verdict => ({
    outcome,
    grounds: loads.filter((load) => load.outcome === outcome),
  });
  const usable = loads.filter(({ outcome }) => outcome !== "fails");
  const general = loads.filter(({ group }) => isGeneral(group));
  const outdated = general.filter((load) => isOutdated(load, gpu));
  // Without general containers, each architecture has its own, and any share of them may be all that it needs.
  const lacksCode = general.length > 0 ? !isSubstantial(usable, loads) : usable.length === 0;
  if (lacksCode || (Math.min(...sharesOf(outdated, general)) > 0.5 && isSubstantial(outdated, loads))) {
    return having("fails");
  }
  const jit = having("jit");
  return isSubstantial(jit.grounds, usable) ? jit : having("native");
}
