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

const isUsable = ({ outcome }: Load): boolean => outcome !== "fails";

function lacksCode(loads: Load[], gpu: number): boolean {
  const usable = loads.filter(isUsable);
  const general = loads.filter(({ group }) => isGeneral(group));
  // Each architecture then has containers of its own, and however few they are, they may be all that it needs.
  if (general.length === 0) return usable.length === 0;
  // Beside machine code for this GPU, containers for newer ones only add what it cannot do anyway.
  const hasNative = loads.some(({ outcome }) => outcome === "native");
  const isForNewer = ({ group }: Load): boolean => group.images.some(({ architecture }) => architecture > gpu);
  const missed = general.filter((load) => !isUsable(load) && !(hasNative && isForNewer(load)));
  const isMostlyMissed = Math.min(...sharesOf(missed, general)) > 0.5 && isSubstantial(missed, loads);
  return isMostlyMissed || !isSubstantial(usable, loads);
}

function lacksDriver(loads: Load[], gpu: number): boolean {
  const suited = loads.filter(({ group }) => group.images.some((image) => suits(image, gpu)));
  return isSubstantial(
    suited.filter((load) => !isUsable(load)),
    suited,
  );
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
  if (lacksCode(loads, gpu) || lacksDriver(loads, gpu)) return having("fails");
  const jit = having("jit");
  return isSubstantial(jit.grounds, loads.filter(isUsable)) ? jit : having("native");
}
