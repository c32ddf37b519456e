import type { LiveSample, Watch } from "@warpwatch/model";

/** A browser that falls further behind than this finds the rest in the history. */
const MAX_SAMPLES = 120;

/** What one browser has yet to be told. It holds marks rather than messages, so a slow browser costs no more. */
export class PendingUpdate {
  needsWholeFleet: boolean;
  /** Hosts whose outlines changed in ticks that the browser was too slow for. */
  readonly missedIds = new Set<string>();
  /** Watched hosts that have changed or gone. */
  private readonly detailIds: Set<string>;
  private samples: LiveSample[] = [];

  constructor(readonly watch: Watch) {
    this.needsWholeFleet = watch.fleet;
    this.detailIds = new Set(watch.hostIds);
  }

  /** Whether something should go before the next tick. */
  get urgent(): boolean {
    return this.samples.length > 0 || this.detailIds.size > 0;
  }

  noteChange(hostId: string): void {
    this.detailIds.add(hostId);
  }

  noteSample(sample: LiveSample): void {
    if (this.samples.push(sample) > MAX_SAMPLES) this.samples.shift();
  }

  takeWatched(): { detailIds: string[]; samples: LiveSample[] } {
    const taken = { detailIds: [...this.detailIds], samples: this.samples };
    this.detailIds.clear();
    this.samples = [];
    return taken;
  }
}
