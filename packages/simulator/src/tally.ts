import { appendFileSync, writeFileSync } from "node:fs";
import { gpuMetrics, hostMetrics, type Metric, messageOf, minuteOf, type Row, UserError } from "@warpwatch/model";
import { mix } from "./noise";

/** How many hosts, from the first, have the moments of their samples noted. */
export const TIMED_HOSTS = 16;

/** How many values there are, and the sum of their `checksumOf` in 32 bits. */
export interface Total {
  values: number;
  checksum: number;
}

/** A line of the file: what was made since the line before. */
export interface TallyLine {
  version: 1;
  /** Milliseconds since 1970. */
  at: number;
  minutes: [minute: number, total: Total][];
  taken: [hostName: string, second: number, milliseconds: number][];
}

/** A series is named by its GPU's id, or by its host's name. */
export const seriesKeyOf = (name: string): number => Buffer.from(name).reduce(mix, 0);

/** Differs when a value is changed, or moved to another series, second or metric. */
export const checksumOf = (seriesKey: number, second: number, metricNumber: number, stored: number): number =>
  mix(mix(seriesKey + metricNumber, second), stored);

/** Tells a file what the simulator made, so that a hub's database can be held against it. */
export class Tally {
  private readonly minutes = new Map<number, Total>();
  private taken: TallyLine["taken"] = [];

  constructor(private readonly path: string) {
    try {
      writeFileSync(path, "");
    } catch (error) {
      throw new UserError(`Cannot write the tally to ${path}: ${messageOf(error)}`);
    }
  }

  /** `keys` has the host's series and then its GPUs'. */
  count(keys: readonly number[], second: number, rows: { host: Row; gpus: (Row | null)[] }): void {
    const total = this.minutes.get(minuteOf(second)) ?? { values: 0, checksum: 0 };
    this.minutes.set(minuteOf(second), total);
    addRow(total, keys[0] ?? 0, second, hostMetrics, rows.host);
    for (const [index, row] of rows.gpus.entries()) addRow(total, keys[index + 1] ?? 0, second, gpuMetrics, row ?? []);
  }

  time(hostName: string, second: number, milliseconds: number): void {
    this.taken.push([hostName, second, milliseconds]);
  }

  write(): void {
    const line: TallyLine = { version: 1, at: Date.now(), minutes: [...this.minutes], taken: this.taken };
    appendFileSync(this.path, `${JSON.stringify(line)}\n`);
    this.minutes.clear();
    this.taken = [];
  }
}

function addRow(total: Total, key: number, second: number, metrics: readonly Metric[], row: Row): void {
  for (let column = 0; column < row.length; column++) {
    const stored = row[column] ?? null;
    if (stored === null) continue;
    total.values++;
    total.checksum = (total.checksum + checksumOf(key, second, metrics[column]?.number ?? 0, stored)) | 0;
  }
}
