import {
  type Block,
  emptyBlock,
  fromStored,
  type Metric,
  minuteOf,
  type Row,
  type Scale,
  SECONDS_PER_BLOCK,
  toStored,
} from "@warpwatch/model";

/** The open minute, the one before it that an agent may still be holding, and slack. */
export const WINDOW_SECONDS = 180;

/** A sample may be this late without its second counting as a gap. */
const LATE_SECONDS = 3;
const SECOND_BYTES = 4;

/** Where a metric is in a slot. It is kept as its distance from `unknown`, which is just under its range. */
interface Cell {
  number: number;
  scale: Scale;
  offset: number;
  bytes: 1 | 2 | 4;
  unknown: number;
}

/** A slot holds a second and its row, each value in as few bytes as its range allows: windows are a large hub's bulk. */
export interface SlotShape {
  cells: Cell[];
  bytes: number;
}

export function slotShapeOf(metrics: readonly Pick<Metric, "number" | "scale" | "range">[]): SlotShape {
  const shape: SlotShape = { cells: [], bytes: SECOND_BYTES };
  for (const { number, scale, range } of metrics) {
    const unknown = toStored(range[0], scale) - 1;
    const span = toStored(range[1], scale) - unknown;
    const bytes = span < 2 ** 8 ? 1 : span < 2 ** 16 ? 2 : 4;
    shape.cells.push({ number, scale, offset: shape.bytes, bytes, unknown });
    shape.bytes += bytes;
  }
  return shape;
}

/** One series' latest samples, in a ring. Their values must be within their metrics' ranges. */
export class LiveWindow {
  private readonly slots: DataView;
  private first = Number.POSITIVE_INFINITY;
  private last = 0;

  constructor(private readonly shape: SlotShape) {
    this.slots = new DataView(new ArrayBuffer(WINDOW_SECONDS * shape.bytes));
  }

  put(second: number, row: Readonly<Row>): void {
    const { slots } = this;
    const slot = this.slotOf(second);
    slots.setUint32(slot, second, true);
    this.first = Math.min(this.first, second);
    this.last = second;
    let column = 0;
    for (const { offset, bytes, unknown } of this.shape.cells) {
      const distance = (row[column++] ?? unknown) - unknown;
      if (bytes === 1) slots.setUint8(slot + offset, distance);
      else if (bytes === 2) slots.setUint16(slot + offset, distance, true);
      else slots.setUint32(slot + offset, distance, true);
    }
  }

  /** One column's last `count` seconds, oldest first, with null in gaps. Shorter when less has been seen. */
  recent(column: number, count: number, now: number): (number | null)[] {
    const cell = this.shape.cells[column];
    if (!cell) return [];
    const end = now - this.last <= LATE_SECONDS ? this.last : Math.floor(now);
    const readings: (number | null)[] = [];
    for (let second = Math.max(this.first, end - Math.min(count, WINDOW_SECONDS) + 1); second <= end; second++) {
      const slot = this.slotOf(second);
      const stored = this.slots.getUint32(slot, true) === second ? this.storedAt(slot, cell) : null;
      readings.push(stored === null ? null : fromStored(stored, cell.scale));
    }
    return readings;
  }

  /** What the window holds from `from` up to but not including `to`, oldest first. */
  blocks(from: number, to: number): Block[] {
    const { cells, bytes } = this.shape;
    const byMinute = new Map<number, Block>();
    for (let slot = 0; slot < WINDOW_SECONDS * bytes; slot += bytes) {
      const second = this.slots.getUint32(slot, true);
      if (second === 0 || second < from || second >= to) continue;
      const minute = minuteOf(second);
      const block = byMinute.get(minute) ?? emptyBlock(minute, cells);
      byMinute.set(minute, block);
      block.columns.forEach(({ values }, column) => {
        const cell = cells[column];
        values[second % SECONDS_PER_BLOCK] = (cell && this.storedAt(slot, cell)) ?? Number.NaN;
      });
    }
    return [...byMinute.values()].sort((a, b) => a.minute - b.minute);
  }

  private slotOf(second: number): number {
    return (second % WINDOW_SECONDS) * this.shape.bytes;
  }

  private storedAt(slot: number, { offset, bytes, unknown }: Cell): number | null {
    const { slots } = this;
    const at = slot + offset;
    const distance =
      bytes === 1 ? slots.getUint8(at) : bytes === 2 ? slots.getUint16(at, true) : slots.getUint32(at, true);
    return distance === 0 ? null : unknown + distance;
  }
}
