import { type History, idSchema, type Retention, type UploadAnswer } from "@warpwatch/model";
import { type IsOnline, isUnavailable, type Store } from "@warpwatch/store";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import { Intake, type SeenBlock } from "./intake";
import type { Bounds } from "./judge";
import type { IntakeProgress } from "./progress";
import { type HistoryQuery, readHistory } from "./read";
import { ReadGate } from "./read-gate";
import { RetentionPolicy } from "./retention";
import { Upkeep } from "./upkeep";

export interface HistoryOptions {
  store: Store;
  log: Log;
  hubId: string;
  /** Overrides the stored setting. */
  fixedRetention: Partial<Retention>;
  /** A GPU that a running host still has cannot have moved. */
  isOnline?: IsOnline;
}

const UPKEEP_SECONDS = 5;

/** Stores what agents send, keeps the tiers in order, and reads them back. docs/storage.md has the rules. */
export class HistoryService {
  /** Usage reports pass it too. */
  readonly gate = new ReadGate();
  private readonly store: Store;
  private readonly log: Log;
  private readonly policy: RetentionPolicy;
  private readonly intake: Intake;
  private readonly upkeep: Upkeep;
  private repeating: Repeating | undefined;

  constructor({ store, log, hubId, fixedRetention, isOnline }: HistoryOptions) {
    this.store = store;
    this.log = log;
    this.policy = new RetentionPolicy(store, fixedRetention);
    this.intake = new Intake(store.telemetry, this.policy, log, isOnline);
    this.upkeep = new Upkeep(store, this.policy, log, hubId);
  }

  async start(): Promise<void> {
    await this.policy.start();
    this.repeating = repeat("roll up and expire history", UPKEEP_SECONDS, this.log, () => this.upkeep.run());
  }

  /** Commits what is waiting first. */
  async stop(): Promise<void> {
    this.upkeep.interrupt();
    await Promise.all([this.intake.stop(), this.repeating?.stop()]);
    await this.upkeep.releaseLease().catch((error: unknown) => {
      // Then the lease lapses by itself.
      if (!isUnavailable(error)) throw error;
    });
  }

  get progress(): IntakeProgress {
    return this.intake.progress;
  }

  /** For a returning crowd: rollups would slow it, and its backlogs would outdate them. */
  putOffRollups(seconds: number): void {
    this.upkeep.putOff(seconds);
  }

  /** Answers `ok` only after the commit. */
  accept(hostId: string, spoolId: string, upload: unknown): Promise<UploadAnswer> {
    return this.intake.accept(hostId, spoolId, upload);
  }

  /** Stores what the hub saw live of an agent that has vanished, waiting out a database that is down. */
  keep(hostId: string, blocks: Iterable<SeenBlock>): Promise<void> {
    return this.intake.keep(hostId, blocks);
  }

  async storedThrough(hostId: string, spoolId: string): Promise<number | null> {
    const cursor = await this.store.prisma.spoolCursor.findUnique({ where: { hostId_spoolId: { hostId, spoolId } } });
    return cursor && Number(cursor.through);
  }

  /** Throws a UserError for a range or step that cannot be served. */
  read(query: HistoryQuery): Promise<History> {
    return this.gate.pass(() => readHistory(this.store, this.policy.keptFrom(), query));
  }

  async hasGpu(gpuId: string): Promise<boolean> {
    return idSchema.safeParse(gpuId).success && (await this.store.prisma.series.count({ where: { gpuId } })) > 0;
  }

  /** The host and its history are out of reach at once; upkeep then frees their rows. */
  deleteHost(hostId: string): Promise<void> {
    return this.store.telemetry.deleteHost(hostId);
  }

  /** What is young enough to keep, by the clock that expiry trusts. */
  bounds(): Bounds {
    return this.policy.bounds();
  }

  retention(): Promise<Retention> {
    return this.policy.load();
  }

  setRetention(retention: Retention): Promise<void> {
    return this.policy.set(retention);
  }
}
