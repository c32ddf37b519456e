import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import {
  type Block,
  encodeBlock,
  lastSecondOf,
  limits,
  messageOf,
  type Refused,
  type UploadAnswer,
  uploadEnvelopeSchema,
} from "@warpwatch/model";
import { type Delivery, type IsOnline, isUnavailable, type Log, type Telemetry } from "@warpwatch/store";
import pLimit from "p-limit";
import { CommitQueue, QueueFullError } from "./commit-queue";
import { blockProblem, describeIssue, judge } from "./judge";
import { IntakeProgress } from "./progress";
import type { RetentionPolicy } from "./retention";

export interface SeenBlock {
  gpuId: string | null;
  block: Block;
}

const KEEP_RETRY_MS = 1000;
const OVER_SERIES_LIMIT = `a host may have had at most ${limits.seriesPerHost} series`;

const mayPass = (error: unknown): boolean => error instanceof QueueFullError || isUnavailable(error);

/** The way in for samples and events. */
export class Intake {
  readonly progress = new IntakeProgress();
  private readonly queue: CommitQueue;
  private readonly underWay = new Set<Promise<unknown>>();
  /** A whole fleet can vanish at once, and encoding all of its minutes takes seconds. */
  private readonly oneAtATime = pLimit(1);
  private stopping = false;

  constructor(
    telemetry: Telemetry,
    private readonly policy: RetentionPolicy,
    private readonly log: Log,
    isOnline?: IsOnline,
  ) {
    this.queue = new CommitQueue({ ingest: (deliveries) => telemetry.ingest(deliveries, isOnline) });
  }

  accept(hostId: string, spoolId: string, upload: unknown): Promise<UploadAnswer> {
    this.progress.waiting++;
    const answer = this.commitUpload(hostId, spoolId, upload).catch((error: unknown): UploadAnswer => {
      this.progress.deferred++;
      if (mayPass(error)) return { ok: false, retry: true, error: "The hub's database is unavailable or busy." };
      // The agent keeps the data, so nothing is lost to a fault of the hub's.
      this.log.error({ hostId, cause: messageOf(error) }, "could not store an upload");
      return { ok: false, retry: true, error: "The hub could not store the upload. Its log says why." };
    });
    return this.track(answer.finally(() => this.progress.waiting--));
  }

  keep(hostId: string, seen: Iterable<SeenBlock>): Promise<void> {
    return this.track(this.commitSeen(hostId, seen));
  }

  /** Waits for what is under way. If the database is down, that gets one more try. */
  async stop(): Promise<void> {
    this.stopping = true;
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
  }

  private async commitUpload(hostId: string, spoolId: string, upload: unknown): Promise<UploadAnswer> {
    const envelope = uploadEnvelopeSchema.safeParse(upload);
    if (!envelope.success) return { ok: false, retry: false, error: describeIssue(envelope.error, "upload") };
    const { blocks, events, usage, refused } = await judge(envelope.data, this.policy.bounds());
    const spool = { id: spoolId, through: envelope.data.through, events };
    const receipt = await this.queue.commit({ hostId, blocks, spool, usage, refusedCount: refused.length });
    if (!receipt) return { ok: false, retry: false, error: "This host has been deleted from the hub." };
    if (spool.through !== null) this.progress.noteStored(hostId, blocks);
    const overLimit = receipt.overLimit.map(
      (place): Refused => ({ what: "block", index: blocks[place]?.index ?? place, reason: OVER_SERIES_LIMIT }),
    );
    return { ok: true, refused: [...refused, ...overLimit] };
  }

  private async commitSeen(hostId: string, seen: Iterable<SeenBlock>): Promise<void> {
    const blocks = await this.oneAtATime(async () => {
      await nextTurn();
      const bounds = this.policy.bounds();
      return [...seen]
        .filter(({ block }) => lastSecondOf(block) !== null && blockProblem(block, bounds) === null)
        .map(({ gpuId, block }) => ({ gpuId, minute: block.minute, data: Buffer.from(encodeBlock(block)) }));
    });
    if (blocks.length === 0) return;
    const delivery: Delivery = { hostId, blocks, spool: null, refusedCount: 0 };
    for (;;) {
      try {
        await this.queue.commit(delivery);
        return;
      } catch (error) {
        if (this.stopping || !mayPass(error)) throw error;
      }
      await sleep(KEEP_RETRY_MS);
    }
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }
}
