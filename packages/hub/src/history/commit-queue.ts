import { setTimeout as sleep } from "node:timers/promises";
import { type Delivery, isUnavailable, type Receipt, type Telemetry } from "@warpwatch/store";

/**
 * A transaction costs far more than a row, so commits start this far apart: the more hosts shared the last one, the
 * further. A quiet hub commits at once, and so does one with a full batch.
 */
const INTERVAL_MS = { perDelivery: 250, alone: 100, longest: 1000 };
const BATCH = { deliveries: 256, bytes: 2 * 2 ** 20 };
const QUEUE_BYTES = 64 * 2 ** 20;
/** Roughly what the objects around a block, an event or a delivery take. */
const OVERHEAD_BYTES = 256;

export class QueueFullError extends Error {
  override readonly name = "QueueFullError";
}

interface Waiting {
  delivery: Delivery;
  bytes: number;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

/** Group commit: deliveries from many hosts share one transaction. */
export class CommitQueue {
  private readonly waiting: Waiting[] = [];
  private heldBytes = 0;
  private nextCommitAt = 0;
  private draining = false;

  constructor(private readonly telemetry: Pick<Telemetry, "ingest">) {}

  /** Resolves once the delivery is committed. */
  async commit(delivery: Delivery): Promise<Receipt> {
    const bytes = sizeOf(delivery);
    if (this.heldBytes + bytes > QUEUE_BYTES) throw new QueueFullError("The hub has too much waiting to be stored.");
    this.heldBytes += bytes;
    try {
      return await new Promise((resolve, reject) => {
        this.waiting.push({ delivery, bytes, resolve, reject });
        if (!this.draining) void this.drain();
      });
    } finally {
      this.heldBytes -= bytes;
    }
  }

  private async drain(): Promise<void> {
    this.draining = true;
    while (this.waiting.length > 0) {
      await this.gather();
      const batch = this.nextBatch();
      const { alone, perDelivery, longest } = INTERVAL_MS;
      this.nextCommitAt = performance.now() + Math.min(longest, alone + perDelivery * (batch.length - 1));
      await this.write(batch);
    }
    this.draining = false;
  }

  private async gather(): Promise<void> {
    do {
      if (this.heldBytes >= BATCH.bytes || this.waiting.length >= BATCH.deliveries) return;
      await sleep(Math.max(0, Math.min(INTERVAL_MS.alone, this.nextCommitAt - performance.now())));
    } while (performance.now() < this.nextCommitAt);
  }

  private nextBatch(): Waiting[] {
    let count = 0;
    for (let bytes = 0; count < Math.min(this.waiting.length, BATCH.deliveries) && bytes < BATCH.bytes; count++) {
      bytes += this.waiting[count]?.bytes ?? 0;
    }
    return this.waiting.splice(0, count);
  }

  private async write(batch: Waiting[]): Promise<void> {
    try {
      const receipts = await this.telemetry.ingest(batch.map(({ delivery }) => delivery));
      for (const [index, { resolve }] of batch.entries()) resolve(receipts[index] ?? null);
    } catch (error) {
      if (isUnavailable(error)) {
        // Those behind would only wait out the same timeout, a batch at a time.
        for (const { reject } of [...batch, ...this.waiting.splice(0)]) reject(error);
      } else if (batch.length === 1) {
        batch[0]?.reject(error);
      } else {
        // Whatever slipped past validation must cost only its own host.
        for (const one of batch) await this.write([one]);
      }
    }
  }
}

function sizeOf({ blocks, spool, usage = [] }: Delivery): number {
  const events = [...(spool?.events ?? []), ...usage];
  const payload = blocks.reduce((sum, { data }) => sum + data.length, JSON.stringify(events).length);
  return payload + OVERHEAD_BYTES * (1 + blocks.length + events.length);
}
