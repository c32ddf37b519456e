import { type Block, fromStored, gpuMetrics, type Metric, type Unit } from "@warpwatch/model";
import { type Tallies, Tally } from "./tally";

/** The fleet in one minute, as parallel arrays. */
export interface FleetRow {
  minute: number;
  metrics: number[];
  readings: number[];
  /** How many values it was made from. */
  samples: number;
  /** How many GPUs reported each metric. */
  gpus: number[];
}

/** How the GPUs' means over a minute become the fleet's reading. */
const combination: Record<Unit, "sum" | "mean" | "any"> = {
  watts: "sum",
  bytes: "sum",
  bytesPerSecond: "sum",
  count: "sum",
  percent: "mean",
  celsius: "mean",
  megahertz: "mean",
  flags: "any",
};

/** Adds up the blocks that the fleet's GPUs have for one minute. */
export class FleetSum {
  private samples = 0;
  private readonly totals = new Map<number, { metric: Metric; gpu: Tally; gpus: number; total: number }>();

  constructor(readonly minute: number) {
    for (const metric of gpuMetrics) {
      const gpu = new Tally(metric.number, metric.scale, { from: minute * 60, stepSeconds: 60, steps: 1 });
      this.totals.set(metric.number, { metric, gpu, gpus: 0, total: 0 });
    }
  }

  add(block: Block): void {
    for (const column of block.columns) {
      const entry = this.totals.get(column.number);
      if (!entry) continue;
      entry.gpu.counts.fill(0);
      entry.gpu.addColumn(block.minute, column);
      const { count, sum } = entry.gpu.at(0);
      if (count === 0) continue;
      this.samples += count;
      entry.gpus++;
      entry.total = combination[entry.metric.unit] === "any" ? entry.total | (sum / count) : entry.total + sum / count;
    }
  }

  row(): FleetRow {
    const reported = [...this.totals.values()].filter(({ gpus }) => gpus > 0);
    return {
      minute: this.minute,
      samples: this.samples,
      metrics: reported.map(({ metric }) => metric.number),
      gpus: reported.map(({ gpus }) => gpus),
      readings: reported.map(({ metric, gpus, total }) =>
        fromStored(combination[metric.unit] === "mean" ? total / gpus : total, metric.scale),
      ),
    };
  }
}

/** Counts a minute of the fleet as one sample in the tallies of its metrics. */
export function addFleetRow(tallies: Tallies, { minute, metrics, readings }: FleetRow): void {
  readings.forEach((reading, index) => {
    tallies.get(metrics[index] ?? 0)?.addReadings(minute * 60, 1, reading, reading, reading);
  });
}
