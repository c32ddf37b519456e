import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fromStored, metricByNumber, SECONDS_PER_BLOCK } from "@warpwatch/model";
import { sum } from "../support/cost";
import { scratchFolder, startProcess } from "../support/processes";
import { until } from "../support/wait";
import { startRival, victoriaMetrics } from "./rivals";
import type { StoredSeries } from "./stored";

/** One metric of one GPU or host. The label is short, since no index is counted. */
export interface Trace {
  name: string;
  series: string;
  seconds: number[];
  values: number[];
}

/** In the metrics' own units, as an exporter prints them, and `shift` seconds later. */
export function tracesOf({ hostName, gpuId, blocks }: StoredSeries, shift: number): Trace[] {
  const traces = new Map<number, Trace>();
  const series = gpuId.slice(-8) || hostName;
  for (const { minute, columns } of blocks) {
    for (const { number, scale, values } of columns) {
      const name = `${metricByNumber(number)?.prometheusName}`;
      const trace = traces.get(number) ?? { name, series, seconds: [], values: [] };
      traces.set(number, trace);
      values.forEach((stored, second) => {
        if (Number.isNaN(stored)) return;
        trace.seconds.push(minute * SECONDS_PER_BLOCK + second + shift);
        trace.values.push(fromStored(stored, scale));
      });
    }
  }
  return [...traces.values()];
}

function requireAll(name: string, stored: number, given: number): void {
  if (stored !== given) throw new Error(`${name} stored ${stored} of ${given} values`);
}

/** Bytes a value in the chunks of the finished blocks that promtool makes: no index, and no log. */
export async function prometheusBytes(traces: AsyncIterable<Trace>): Promise<number> {
  const folder = scratchFolder();
  const [input, data] = [join(folder, "input.txt"), join(folder, "data")];
  let given = 0;
  for await (const { name, series, seconds, values } of traces) {
    appendFileSync(input, values.map((value, at) => `${name}{s="${series}"} ${value} ${seconds[at]}\n`).join(""));
    given += values.length;
  }
  appendFileSync(input, "# EOF\n");
  const promtool = startProcess("promtool", ["tsdb", "create-blocks-from", "openmetrics", input, data]);
  if ((await promtool.closed) !== 0) throw new Error(`promtool failed: ${promtool.output()}`);
  const blocks = readdirSync(data).map((block) => join(data, block));
  const samplesIn = (block: string) => JSON.parse(readFileSync(join(block, "meta.json"), "utf8")).stats.numSamples;
  requireAll("Prometheus", sum(blocks.map(samplesIn)), given);
  const chunks = blocks.flatMap((block) =>
    readdirSync(join(block, "chunks")).map((file) => join(block, "chunks", file)),
  );
  return sum(chunks.map((file) => statSync(file).size)) / given;
}

/** Bytes a value in its data parts once they are fully merged, without the index of labels. */
export async function victoriaBytes(traces: AsyncIterable<Trace>): Promise<number> {
  const { running, ask } = await startRival(victoriaMetrics);
  async function ofStorage(gauge: string): Promise<number> {
    const lines = (await ask("/metrics")).matchAll(new RegExp(`^${gauge}\\{type="storage/\\w+"\\} (.+)$`, "gm"));
    return sum([...lines].map(([, value]) => Number(value)));
  }
  try {
    let given = 0;
    for await (const { name, series, seconds, values } of traces) {
      const timestamps = seconds.map((second) => second * 1000);
      const body = JSON.stringify({ metric: { __name__: name, s: series }, values, timestamps });
      await ask("/api/v1/import", { method: "POST", body });
      given += values.length;
    }
    await until("VictoriaMetrics to merge its parts", async () => {
      await ask("/internal/force_flush");
      await ask("/internal/force_merge");
      const [rows, parts] = [await ofStorage("vm_rows"), await ofStorage("vm_parts")];
      requireAll("VictoriaMetrics", rows, given);
      return parts === 1;
    });
    return (await ofStorage("vm_data_size_bytes")) / given;
  } finally {
    await running.stop("SIGKILL");
  }
}
