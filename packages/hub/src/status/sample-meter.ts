const WINDOW_MS = 60_000;
/** Hosts report once a second. */
const SHORTEST_SPAN_MS = 2000;

/** Counts live samples, and tells their rate over about the last minute. Times are monotonic milliseconds. */
export class SampleMeter {
  total = 0;
  private readonly marks: { at: number; total: number }[] = [];

  mark(at: number): void {
    this.marks.push({ at, total: this.total });
    while (this.marks[1] && at - this.marks[1].at >= WINDOW_MS) this.marks.shift();
  }

  perSecond(at: number): number | null {
    const [first] = this.marks;
    if (!first || at - first.at < SHORTEST_SPAN_MS) return null;
    return Math.round(((this.total - first.total) / (at - first.at)) * 10_000) / 10;
  }
}
