import { SECONDS_PER_BLOCK } from "@warpwatch/model";

/** How this hub's intake is doing, for the status page. */
export class IntakeProgress {
  /** Uploads received, and not yet answered. */
  waiting = 0;
  /** Uploads that were answered with "try again". */
  deferred = 0;
  private readonly storedUntil = new Map<string, number>();

  /** For uploads that move the spool's cursor. The open minute, sent ahead of a backlog, would hide that backlog. */
  noteStored(hostId: string, blocks: readonly { minute: number }[]): void {
    if (blocks.length === 0) return;
    const newest = blocks.reduce((latest, { minute }) => Math.max(latest, minute), 0);
    this.storedUntil.set(hostId, (newest + 1) * SECONDS_PER_BLOCK);
  }

  forget(hostId: string): void {
    this.storedUntil.delete(hostId);
  }

  /** The second up to which the host's samples are stored, if it has sent this hub any. */
  storedUntilOf(hostId: string): number | undefined {
    return this.storedUntil.get(hostId);
  }
}
