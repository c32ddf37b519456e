import type { Notices } from "../notices";
import type { Batch, NewEvent } from "./minute";

const explanations = {
  full: "the spool is full. Reconnect the hub, or raise --spool-mib",
  unwritable: "the spool cannot be written. Reconnect the hub, or make room on the disk",
  damaged: "part of the spool is damaged",
};
type Cause = keyof typeof explanations;

/** Samples that the hub will never get, until an event has told it so. */
export class Drops {
  /** How often samples were dropped for want of room. */
  forRoom = 0;
  /** Null when nobody knows how many. */
  private readonly seconds = new Map<string, number | null>();

  constructor(private readonly notices: Notices) {}

  add(cause: Cause, seconds: number | null): void {
    this.notices.say(`Dropped ${seconds === null ? "some" : `${seconds} s of`} samples: ${explanations[cause]}.`);
    this.count(cause, seconds);
    if (cause !== "damaged") this.forRoom++;
  }

  addBatches(cause: Cause, batches: Batch[]): void {
    if (batches.length === 0) return;
    this.add(
      cause,
      batches.reduce((sum, { seconds }) => sum + seconds, 0),
    );
    // Reports of earlier drops go with their batches, and are made again so that the total stays true.
    for (const { kind, data } of batches.flatMap(({ events }) => events)) {
      if (kind !== "spool-dropped") continue;
      this.count(String(data.cause), typeof data.seconds === "number" ? data.seconds : null);
    }
  }

  takeEvents(): NewEvent[] {
    if (this.seconds.size === 0) return [];
    const untold = [...this.seconds];
    this.seconds.clear();
    return untold.map(([cause, seconds]) => ({ kind: "spool-dropped", gpuId: null, data: { seconds, cause } }));
  }

  private count(cause: string, seconds: number | null): void {
    const before = this.seconds.get(cause);
    this.seconds.set(cause, before === null || seconds === null ? null : (before ?? 0) + seconds);
  }
}
