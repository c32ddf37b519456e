import { type Block, emptyBlock, type Layout, minuteOf, type Row, setRow } from "@warpwatch/model";

/** The open minute, the one before it that an agent may still be holding, and slack. */
export const WINDOW_SECONDS = 180;

const UNKNOWN = -(2 ** 31);

/** One series' latest samples, in a ring. */
export class LiveWindow {
  private readonly seconds = new Uint32Array(WINDOW_SECONDS);
  private readonly values: Int32Array;

  constructor(private readonly layout: Layout) {
    this.values = new Int32Array(WINDOW_SECONDS * layout.length);
  }

  put(second: number, row: Readonly<Row>): void {
    const slot = second % WINDOW_SECONDS;
    const width = this.layout.length;
    this.seconds[slot] = second;
    for (let column = 0; column < width; column++) this.values[slot * width + column] = row[column] ?? UNKNOWN;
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
      const stored = this.values.subarray(slot * width, (slot + 1) * width);
      setRow(
        block,
        second,
        Array.from(stored, (value) => (value === UNKNOWN ? null : value)),
      );
    });
    return [...byMinute.values()].sort((a, b) => a.minute - b.minute);
  }
}
