import type { GpuReport } from "./collector";
import { isAlwaysOn, isSuspended, maySuspend, type PciGpu } from "./pci";

const IDLE_SECONDS = 10;
const LONGEST_IDLE_SECONDS = 3600;
/** Longer than the driver and the kernel take to suspend a GPU that nothing holds. */
const REST_SECONDS = 30;

/** A display server stays on a sleeping GPU, so only compute processes count as work. */
function isIdle({ readings, tenants }: GpuReport): boolean {
  if (readings?.utilizationPercent !== 0 || readings.encoderPercent || readings.decoderPercent) return false;
  return !tenants?.some(({ type }) => type === "compute");
}

/** Decides when a GPU that can power down is left alone, since asking wakes it and keeps it awake. */
export class SleepWatch {
  /** `resting` is idle and not asked, but not yet suspended. */
  phase: "awake" | "resting" | "asleep" = "awake";

  private canSleep = false;
  /** Spares a server's GPUs, which are always on, a file read each second. */
  private isWatched = true;
  private since: number | null = null;
  private idleSeconds = IDLE_SECONDS;

  constructor(readonly gpu: PciGpu) {}

  /** Laptops change their policy when they go on battery. */
  learnPolicy(root: string): void {
    this.canSleep = maySuspend(root, this.gpu);
    this.isWatched = this.phase !== "awake" || isSuspended(this.gpu) || !isAlwaysOn(this.gpu);
  }

  /** Before the driver is asked anything. */
  look(now: number): void {
    if (!this.isWatched) return;
    if (isSuspended(this.gpu)) {
      this.enter("asleep", now);
      this.idleSeconds = IDLE_SECONDS;
    } else if (this.phase === "asleep") {
      this.enter("awake", now);
    } else if (this.phase === "resting" && now - (this.since ?? now) >= REST_SECONDS) {
      // Something else keeps it awake, and each rest is a gap in its charts.
      this.idleSeconds = Math.min(this.idleSeconds * 6, LONGEST_IDLE_SECONDS);
      this.enter("awake", now);
    }
  }

  /** After it was sampled. */
  note(report: GpuReport, now: number): void {
    if (!this.canSleep || this.phase !== "awake") return;
    if (this.since === null || !isIdle(report)) this.since = now;
    else if (now - this.since >= this.idleSeconds) this.enter("resting", now);
  }

  private enter(phase: SleepWatch["phase"], now: number): void {
    this.phase = phase;
    this.since = now;
  }
}
