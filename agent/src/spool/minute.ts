import {
  type Block,
  decodeBlock,
  emptyBlock,
  encodeBlock,
  gpuMetrics,
  type Hello,
  type HostEvent,
  hostMetrics,
  type Ledger,
  lastSecondOf,
  layoutOf,
  limits,
  minuteOf,
  type Row,
  SECONDS_PER_BLOCK,
  setRow,
  type UploadedBlock,
  USAGE_EVENT,
} from "@warpwatch/model";
import type { Stamp } from "../clock";

export type Layouts = Hello["layouts"];
export const layouts: Layouts = { host: layoutOf(hostMetrics), gpu: layoutOf(gpuMetrics) };

export type NewEvent = Omit<HostEvent, "sequence" | "second">;

/** One second of a host. */
export interface Entry<Event = HostEvent> {
  stamp: Stamp;
  host: Row;
  gpus: [id: string, row: Row | null][];
  events: Event[];
  /** The timeline's ledger after these events, when it has changed. */
  ledger?: Ledger;
}

/** Up to a minute of a host, ready to send. */
export interface Batch {
  position: number;
  /** Of the last sample. */
  stamp: Stamp;
  seconds: number;
  blocks: UploadedBlock[];
  events: HostEvent[];
}

// Leaves room for one more second's events, so that a batch always fits an upload.
const EVENTS_PER_MINUTE = limits.eventsPerUpload - 2 * limits.gpusPerHost;

/** The samples of one minute, while more may come. */
export class Minute {
  /** The last that its entries had. */
  ledger?: Ledger;
  private readonly blocks = new Map<string | null, Block>();
  private readonly events: HostEvent[] = [];
  private seconds = 0;

  constructor(
    /** Names the minute's journal. */
    readonly journal: number,
    private stamp: Stamp,
    private readonly columns: Layouts = layouts,
  ) {}

  takes({ second, bootId, offset }: Stamp): boolean {
    const sameClock = bootId === this.stamp.bootId && (offset === null) === (this.stamp.offset === null);
    return sameClock && minuteOf(second) === minuteOf(this.stamp.second) && this.events.length < EVENTS_PER_MINUTE;
  }

  add({ stamp, host, gpus, events, ledger }: Entry): void {
    if (ledger) this.ledger = ledger;
    this.stamp = stamp;
    this.seconds++;
    this.put(null, host);
    for (const [id, row] of gpus) if (row) this.put(id, row);
    this.events.push(...events);
  }

  toBatch(position: number): Batch {
    const blocks = [...this.blocks].flatMap(([gpuId, block]) => packed(gpuId, block));
    return { position, stamp: this.stamp, seconds: this.seconds, blocks, events: this.events };
  }

  /** What has been accounted so far, to be sent ahead of the minute. It has no position. */
  usageSoFar(): Batch {
    const events = this.events.filter(({ kind }) => kind === USAGE_EVENT);
    return { position: 0, stamp: this.stamp, seconds: 0, blocks: [], events };
  }

  private put(gpuId: string | null, row: Row): void {
    let block = this.blocks.get(gpuId);
    if (!block) {
      block = emptyBlock(minuteOf(this.stamp.second), gpuId === null ? this.columns.host : this.columns.gpu);
      this.blocks.set(gpuId, block);
    }
    setRow(block, this.stamp.second, row);
  }
}

function packed(gpuId: string | null, block: Block): UploadedBlock[] {
  return lastSecondOf(block) === null ? [] : [{ gpuId, data: Buffer.from(encodeBlock(block)).toString("base64") }];
}

/** The batch, `shift` seconds later. Each block then straddles two minutes, and becomes two. */
export function shifted(batch: Batch, shift: number): Batch {
  if (shift === 0) return batch;
  const blocks = batch.blocks.flatMap(({ gpuId, data }) => {
    const { minute, columns } = decodeBlock(Buffer.from(data, "base64"));
    const start = minute * SECONDS_PER_BLOCK + shift;
    const early = emptyBlock(minuteOf(start), [...columns]);
    const late = emptyBlock(minuteOf(start) + 1, [...columns]);
    const cut = late.minute * SECONDS_PER_BLOCK - start;
    columns.forEach(({ values }, column) => {
      early.columns[column]?.values.set(values.subarray(0, cut), SECONDS_PER_BLOCK - cut);
      late.columns[column]?.values.set(values.subarray(cut));
    });
    return [...packed(gpuId, early), ...packed(gpuId, late)];
  });
  return { ...batch, blocks, events: batch.events.map((event) => ({ ...event, second: event.second + shift })) };
}

/** About the size of the batch on the wire. */
export function bytesOf({ blocks, events }: Batch): number {
  const blockBytes = blocks.reduce((sum, { gpuId, data }) => sum + (gpuId?.length ?? 0) + data.length + 32, 0);
  return blockBytes + JSON.stringify(events).length;
}
