import { type Block, gpuMetrics, hostMetrics, limits, type MetricName, type Row } from "@warpwatch/model";
import { LiveWindow, slotShapeOf } from "./live-window";
import type { LatestSample } from "./summary";

const hostShape = slotShapeOf(hostMetrics);
const gpuShape = slotShapeOf(gpuMetrics);
const hostColumns = new Map<MetricName, number>(hostMetrics.map(({ name }, column) => [name, column]));
const gpuColumns = new Map<MetricName, number>(gpuMetrics.map(({ name }, column) => [name, column]));

/** The live windows of one connection: the host's own under null, and each GPU's under its id. */
export class LiveWindows {
  private readonly windows = new Map<string | null, LiveWindow>();

  put({ second, host, gpus }: LatestSample): void {
    this.putRow(null, second, host);
    for (const [gpuId, row] of gpus) this.putRow(gpuId, second, row);
  }

  blocks(gpuId: string | null, from: number, to: number): Block[] {
    return this.windows.get(gpuId)?.blocks(from, to) ?? [];
  }

  /** A metric's last seconds, as checks read them: the host's own for a null `gpuId`. */
  recent(gpuId: string | null, metric: MetricName, seconds: number, now: number): (number | null)[] {
    const column = (gpuId === null ? hostColumns : gpuColumns).get(metric) ?? -1;
    return this.windows.get(gpuId)?.recent(column, seconds, now) ?? [];
  }

  /** Hands over everything from that second on, so that it can be stored. */
  *allBlocks(from: number): Generator<{ gpuId: string | null; block: Block }> {
    for (const [gpuId, window] of this.windows) {
      for (const block of window.blocks(from, Number.POSITIVE_INFINITY)) yield { gpuId, block };
    }
  }

  private putRow(gpuId: string | null, second: number, row: Row): void {
    let window = this.windows.get(gpuId);
    if (!window) {
      // An agent that keeps inventing GPUs must not fill the hub's memory. Its blocks are not affected.
      if (this.windows.size > 2 * limits.gpusPerHost) return;
      window = new LiveWindow(gpuId === null ? hostShape : gpuShape);
      this.windows.set(gpuId, window);
    }
    window.put(second, row);
  }
}
