import { setTimeout as sleep, setImmediate as yieldTurn } from "node:timers/promises";
import { limits, type Upload } from "@warpwatch/model";
import type { Notices } from "../notices";
import { type Batch, bytesOf, type Spool } from "../spool";
import type { Connection } from "./connection";

// Well under the hub's limits, which leaves room for blocks that double on their way to the hub's clock.
const PIECE_BYTES = limits.messageBytes / 4;
const PIECE_BLOCKS = limits.blocksPerUpload / 4;
const RETRY_MILLISECONDS = 2000;

/** As many of the first batches as make one upload, and at least one. */
function firstPiece(batches: Batch[]): Batch[] {
  const total = { bytes: 0, blocks: 0, events: 0 };
  const end = batches.findIndex((batch) => {
    total.bytes += bytesOf(batch);
    total.blocks += batch.blocks.length;
    total.events += batch.events.length;
    return total.bytes > PIECE_BYTES || total.blocks > PIECE_BLOCKS || total.events > limits.eventsPerUpload;
  });
  return end < 0 ? batches : batches.slice(0, Math.max(1, end));
}

/** Sends what the hub lacks over one connection, a piece at a time. */
export class Uploader {
  private urgent: { batches: Batch[]; done(): void }[] = [];
  private hurried: Batch[] = [];
  private draining: Promise<void> | null = null;
  private held: Promise<unknown> = Promise.resolve();
  private release: () => void = () => {};

  constructor(
    private readonly connection: Connection,
    private readonly spool: Spool,
    private readonly notices: Notices,
    private sentThrough: number,
  ) {}

  /** Sends nothing for this long, unless `flush` is called, and then the backlog. */
  holdFor(seconds: number): void {
    const released = new Promise<void>((resolve) => {
      this.release = resolve;
    });
    this.held = Promise.race([released, this.connection.ended, sleep(seconds * 1000, undefined, { ref: false })]);
    void this.drain();
  }

  /** Resolves when the hub has every sealed batch, or the connection has ended. */
  drain(): Promise<void> {
    this.draining ??= this.run();
    return this.draining;
  }

  /** Sends the open minute ahead of any backlog. Resolves when the hub has it, or the connection has ended. */
  flush(): Promise<void> {
    this.release();
    const batches = this.spool.seal("all");
    const sent = new Promise<void>((done) => this.urgent.push({ batches, done }));
    return Promise.race([sent, this.drain()]);
  }

  /** Sends the open minute's usage, and leaves its samples to go in one piece: merging is dear for the hub. */
  hurryUsage(): void {
    this.hurried = this.spool.openUsage();
    void this.drain();
  }

  private async run(): Promise<void> {
    await this.held;
    // Also lets the frame that was sent a moment ago leave first.
    await yieldTurn();
    while (this.connection.isOpen) {
      while (this.hurried.length > 0) await this.send(this.hurried.splice(0, 1), null);
      const piece = firstPiece(this.spool.read(this.sentThrough));
      const through = piece.at(-1)?.position;
      if (through === undefined) break;
      const urgent = this.urgent.splice(0);
      const ahead = urgent.flatMap(({ batches }) => batches).filter(({ position }) => position > through);
      if (ahead.length > 0) await this.send(firstPiece(ahead), null);
      if (await this.send(piece, through)) {
        this.sentThrough = through;
        this.spool.acknowledge(through);
      }
      for (const { done } of urgent) done();
    }
    this.draining = null;
  }

  /** False when the connection ended before the hub's last word on these batches. */
  private async send(batches: Batch[], through: number | null): Promise<boolean> {
    const upload: Upload = { blocks: [], events: [], through };
    for (const batch of batches) {
      const { blocks, events } = this.spool.onHubClock(batch);
      upload.blocks.push(...blocks);
      upload.events.push(...events);
      // Moving a batch to the hub's clock recodes it, and sampling must not wait for a whole piece of that.
      if (batch.stamp.offset === null) await yieldTurn();
    }
    for (;;) {
      const answer = await this.connection.upload(upload);
      if (!answer) return false;
      if (answer.ok || !answer.retry) {
        const reason = answer.ok ? answer.refused[0]?.reason : answer.error;
        if (reason) this.notices.raise("upload", `The hub refused some samples for good: ${reason}`, "refused");
        else this.notices.clear("upload", "The hub stores every sample again.");
        return true;
      }
      this.notices.raise("upload", `The hub cannot store samples now, so they wait: ${answer.error}`, "waiting");
      await sleep(RETRY_MILLISECONDS * (0.5 + Math.random()), undefined, { ref: false });
    }
  }
}
