import type { NvmlNvlinkTraffic } from "../../addon/nvml";
import { Chore } from "../timing";

/** As often as dcgm-exporter asks by default. */
const MEAN_SECONDS = 30;

/** The rate of a GPU's NVLink counters, as a mean that stands until the next. */
export class NvlinkTraffic {
  bytesPerSecond: number | undefined;
  private readonly reads = new Chore(MEAN_SECONDS);
  private earlier?: { kibibytes: number; at: number };
  private isUnanswered = false;

  /** Whether to ask now. A late answer takes the second's sample with it, so only one is asked for again at once. */
  claim(now: number): boolean {
    if (!this.reads.isDue(now)) return false;
    if (this.isUnanswered) this.reads.done(now);
    this.isUnanswered = true;
    this.bytesPerSecond = undefined;
    return true;
  }

  take({ kibibytes }: NvmlNvlinkTraffic, now: number): void {
    const { earlier } = this;
    this.isUnanswered = false;
    this.earlier = kibibytes === undefined ? undefined : { kibibytes, at: now };
    // The counters start again when the GPU is reset.
    const hasMean = earlier && kibibytes !== undefined && kibibytes >= earlier.kibibytes && now > earlier.at;
    this.bytesPerSecond = hasMean ? (1024 * (kibibytes - earlier.kibibytes)) / (now - earlier.at) : undefined;
    // The first mean is over one second, so that a snapshot has one.
    if (earlier || kibibytes === undefined) this.reads.done(now);
    else this.reads.reset();
  }

  reset(): void {
    this.bytesPerSecond = this.earlier = undefined;
    this.reads.reset();
  }
}
