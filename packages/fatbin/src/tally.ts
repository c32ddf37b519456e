import { type ContainerGroup, type GpuCode, limits } from "@warpwatch/model";
import { overLimit } from "./errors";

export type Container = Omit<ContainerGroup, "count">;

const MOST_GROUPS = 1024;

/** Counts containers by how they were built, since a library has thousands of a few dozen kinds. */
export class Tally {
  private readonly groups = new Map<string, ContainerGroup>();
  private readonly targets = { cubin: new Set<string>(), ptx: new Set<string>(), lto: new Set<string>() };

  add(container: Container): void {
    const { images, toolkit, isEmpty, bytes } = container;
    if (images.length === 0) return;
    let key = `${toolkit} ${isEmpty}`;
    for (const image of images) key += ` ${image.kind}${image.architecture}${image.variant}:${image.ptxVersion}`;
    const group = this.groups.get(key) ?? this.open(key, container);
    group.count += 1;
    group.bytes += bytes;
  }

  get code(): GpuCode {
    return [...this.groups.values()];
  }

  private open(key: string, container: Container): ContainerGroup {
    for (const { kind, architecture, variant } of container.images) {
      const { size } = this.targets[kind].add(architecture + variant);
      if (size > limits.targetsPerBinary) throw overLimit(limits.targetsPerBinary, `${kind} targets`);
    }
    if (this.groups.size === MOST_GROUPS) throw overLimit(MOST_GROUPS, "kinds of container");
    const group = { ...container, count: 0, bytes: 0 };
    this.groups.set(key, group);
    return group;
  }
}
