import { hostname, machine } from "node:os";
import { join } from "node:path";
import { type HostFacts, type HostMetrics, unknownHostFacts } from "@warpwatch/model";
import { loadAddon } from "../../addon";
import { HOST_FIGURES, type HostMeter } from "../../addon/host";
import { countOrNull, textOrNull } from "../collector";
import { readValue, readWhole } from "../files";
import { schedulerOf } from "./scheduler";
import { readTopology } from "./topology";
import { Tree } from "./tree";

function operatingSystem(root: string): string | null {
  const tree = new Tree(root);
  const line = /^PRETTY_NAME=(.*)$/m;
  const quoted = tree.find("/etc/os-release", line) ?? tree.find("/usr/lib/os-release", line);
  return textOrNull(quoted?.replace(/^(["'])(.*)\1$/, "$2"));
}

/** The host's processors, memory and load, from under `root`. */
export class HostCollector {
  private readonly meter: HostMeter;
  private readonly figures = new Float64Array(Object.keys(HOST_FIGURES).length);
  private busyTicks = Number.NaN;
  private totalTicks = Number.NaN;

  constructor(private readonly root: string) {
    this.meter = loadAddon().openHostMeter(join(root, "proc"));
  }

  /** Before range checks, which also turn NaN into null. */
  sample(): HostMetrics {
    const { busyTicks, totalTicks } = this;
    this.meter.read(this.figures);
    this.busyTicks = this.figure(HOST_FIGURES.busyTicks);
    this.totalTicks = this.figure(HOST_FIGURES.totalTicks);
    return {
      cpuPercent: (100 * (this.busyTicks - busyTicks)) / (this.totalTicks - totalTicks),
      hostMemoryUsedBytes: this.figure(HOST_FIGURES.totalBytes) - this.figure(HOST_FIGURES.availableBytes),
      loadAverage: this.figure(HOST_FIGURES.loadAverage),
    };
  }

  facts(): HostFacts {
    const value = (path: string): string | null => readValue(join(this.root, path));
    const processors = readWhole(join(this.root, "proc/cpuinfo")) ?? "";
    this.meter.read(this.figures);
    return {
      ...unknownHostFacts,
      ...readTopology(this.root, processors),
      hostname: textOrNull(value("proc/sys/kernel/hostname") ?? value("etc/hostname") ?? hostname()) ?? "localhost",
      os: operatingSystem(this.root),
      kernel: textOrNull(value("proc/sys/kernel/osrelease")),
      architecture: machine(),
      cpuModel: textOrNull(/^model name\s*:(.*)$/m.exec(processors)?.[1]),
      cpuCount: processors.match(/^processor\s*:/gm)?.length ?? null,
      memoryTotalBytes: countOrNull(this.figure(HOST_FIGURES.totalBytes)),
      scheduler: schedulerOf(this.root),
    };
  }

  close(): void {
    this.meter.close();
  }

  private figure(place: number): number {
    return this.figures[place] ?? Number.NaN;
  }
}
