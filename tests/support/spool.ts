import type { Batch, Spool } from "@warpwatch/agent/spool";
import { decodeBlock, fromStored, type MetricName, metricByName, type UploadedBlock } from "@warpwatch/model";

/** Every batch after a position, as a hub would get it. */
export function batchesOf(spool: Spool, after = 0): Batch[] {
  const all: Batch[] = [];
  for (let next = spool.read(after); next.length > 0; next = spool.read(all.at(-1)?.position ?? 0)) {
    all.push(...next.map((batch) => spool.onHubClock(batch)));
  }
  return all;
}

/** One series' values of a metric, in the order that they come, repeats included. */
export function valuesIn(carriers: { blocks: UploadedBlock[] }[], gpuId: string | null, metric: MetricName) {
  const blocks = carriers.flatMap(({ blocks }) => blocks).filter((block) => block.gpuId === gpuId);
  return blocks.flatMap(({ data }) => {
    const { minute, columns } = decodeBlock(Buffer.from(data, "base64"));
    const column = columns.find(({ number }) => number === metricByName[metric].number);
    if (!column) return [];
    return [...column.values].flatMap((stored, index): [second: number, value: number][] =>
      Number.isNaN(stored) ? [] : [[minute * 60 + index, fromStored(stored, column.scale)]],
    );
  });
}
