import { rowsOf } from "@warpwatch/agent/reporter";
import { Verdicts } from "@warpwatch/agent/verdicts";
import { type Facts, fromStored, gpuMetrics, hostMetrics, type Metric, type Row } from "@warpwatch/model";
import type { MadeUpHost } from "../../packages/simulator/src/made-up-host";

/** Padding with spaces would change the shape of a line, which a scraper may take for a change of series. */
const ZERO = 0x30;

/** Where a line's number stands in the body. */
interface Field {
  metric: Metric;
  start: number;
  end: number;
}

/** For each second, the host's row and then its GPUs', as its agent would send them. */
function rowsBySecond(host: MadeUpHost, from: number, seconds: number): (Row | null)[][] {
  const verdicts = new Verdicts();
  return Array.from({ length: seconds }, (_, second) => {
    const { facts, status, sample } = host.observe(from + second);
    const rows = rowsOf(facts, sample);
    verdicts.mark(facts, status, rows.gpus);
    return [rows.host, ...rows.gpus.map(([, row]) => row)];
  });
}

/** dcgm-exporter's labels, in the order of the rows. */
function labelsOf({ host, gpus }: Facts): string[] {
  const ofHost = `Hostname="${host.hostname}"`;
  const ofGpus = gpus.map(
    ({ id, index, name, pciAddress }) =>
      `gpu="${index}",UUID="${id}",pci_bus_id="${pciAddress}",device="nvidia${index}",modelName="${name}",${ofHost},DCGM_FI_DRIVER_VERSION="${host.driverVersion}"`,
  );
  return [ofHost, ...ofGpus];
}

function widthOf({ scale }: Metric, values: number[]): number {
  const decimals = scale.exponent < 0 ? 1 - scale.exponent : 0;
  return `${Math.floor(fromStored(Math.max(...values), scale))}`.length + decimals;
}

/** A host's whole HTTP answer to a scrape. Its values are made beforehand, and only numbers that change are patched. */
export class Exposition {
  private readonly fields: Field[] = [];
  /** The fields' stored integers, a second after another. */
  private readonly values: Int32Array;
  private readonly shown: Float64Array;
  private readonly response: Buffer;
  private readonly body: Buffer;

  constructor(host: MadeUpHost, from: number, seconds: number) {
    const rows = rowsBySecond(host, from, seconds);
    const labels = labelsOf(host.facts);
    const traces: number[][] = [];
    let text = "";
    const addFamily = (metric: Metric, column: number, series: number[]) => {
      const name = metric.prometheusName;
      const known = series.filter((at) => rows[0][at]?.[column] !== null);
      if (known.length > 0) text += `# HELP ${name} ${metric.label}.\n# TYPE ${name} gauge\n`;
      for (const at of known) {
        const values = rows.map((second) => second[at]?.[column] ?? 0);
        traces.push(values);
        text += `${name}{${labels[at]}} `;
        const [start, width] = [text.length, widthOf(metric, values)];
        this.fields.push({ metric, start, end: start + width });
        text += `${"0".repeat(width)}\n`;
      }
    };
    const [ofHost, ...ofGpus] = labels.keys();
    for (const [column, metric] of gpuMetrics.entries()) addFamily(metric, column, ofGpus);
    for (const [column, metric] of hostMetrics.entries()) addFamily(metric, column, [ofHost]);
    this.values = new Int32Array(seconds * traces.length);
    for (const [field, trace] of traces.entries()) {
      for (let second = 0; second < seconds; second++) this.values[second * traces.length + field] = trace[second];
    }
    this.shown = new Float64Array(traces.length).fill(Number.NaN);
    const head = `HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: ${text.length}\r\n\r\n`;
    this.response = Buffer.from(head + text, "latin1");
    this.body = this.response.subarray(head.length);
  }

  /** `second` counts from the first that was made, and starts again after the last. */
  at(second: number): Buffer {
    const { body, fields, values, shown } = this;
    const first = (second * fields.length) % values.length;
    for (let index = 0; index < fields.length; index++) {
      const stored = values[first + index];
      if (stored === shown[index]) continue;
      shown[index] = stored;
      const field = fields[index];
      const number = `${fromStored(stored, field.metric.scale)}`;
      for (let at = field.end - 1, digit = number.length - 1; at >= field.start; at--, digit--) {
        body[at] = digit < 0 ? ZERO : number.charCodeAt(digit);
      }
    }
    return this.response;
  }
}
