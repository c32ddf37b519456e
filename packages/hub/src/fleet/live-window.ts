import {
  type Block,
  emptyBlock,
  fromStored,
  type Layout,
  minuteOf,
  type Row,
  SECONDS_PER_BLOCK,
} from "@warpwatch/model";

/** The open minute, the one before it that an agent may still be holding, and slack. */
export const WINDOW_SECONDS = 180;

/** A sample may be this late without its second counting as a gap. */
const LATE_SECONDS = 3;
const UNKNOWN = -(2 ** 31);

/** One series' latest samples, in a ring. */
export class LiveWindow {
  private readonly seconds = new Uint32Array(WINDOW_SECONDS);
  private readonly values: Int32Array;
  private first = Number.POSITIVE_INFINITY;
  private last = 0;

  constructor(private readonly layout: Layout) {
    this.values = new Int32Array(WINDOW_SECONDS * layout.length);
  }

  put(second: number, row: Readonly<Row>): void {
    const slot = second % WINDOW_SECONDS;
    const width = this.layout.length;
    this.seconds[slot] = second;
    this.first = Math.min(this.first, second);
    this.last = second;
    for (let column = 0; column < width; column++) this.values[slot * width + column] = row[column] ?? UNKNOWN;
  }

  /** One column's last `count` seconds, oldest first, with null in gaps. Shorter when less has been seen. */
  recent(column: number, count: number, now: number): (number | null)[] {
    const scale = this.layout[column]?.scale;
    if (!scale) return [];
    const end = now - this.last <= LATE_SECONDS ? this.last : Math.floor(now);
    const readings: (number | null)[] = [];
    for (let second = Math.max(this.first, end - Math.min(count, WINDOW_SECONDS) + 1); second <= end; second++) {
      const slot = second % WINDOW_SECONDS;
      const stored = this.seconds[slot] === second ? this.values[slot * this.layout.length + column] : undefined;
      readings.push(stored === undefined || stored === UNKNOWN ? null : fromStored(stored, scale));
    }
    return readings;
  }

  /** What the window holds from `from` up to but not including `to`, oldest first. */
  blocks(from: number, to: number): Block[] {
    const width = this.layout.length;
    const byMinute = new Map<number, Block>();
    this.seconds.forEach((second, slot) => {
      if (second === 0 || second < from || second >= to) return;
      const minute = minuteOf(second);
      const block = byMinute.get(minute) ?? emptyBlock(minute, this.layout);
      byMinute.set(minute, block);
      let cell = slot * width;
      for (const { values } of block.columns) {
        const stored = this.values[cell++] ?? UNKNOWN;
        if (stored !== UNKNOWN) values[second % SECONDS_PER_BLOCK] = stored;
      }
    });
    return [...byMinute.values()].sort((a, b) => a.minute - b.minute);
  }
}
