import { closeSync, constants, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { GpuFacts } from "@warpwatch/model";
import { codeOf } from "../../files";
import { textOrNull } from "../collector";
import { pciAddress } from "../pci";
import type { Xid } from "../sampler";

/** A long log, or a storm of Xids, is worked off over several reads. */
const AT_ONCE = { records: 2000, xids: 64 };
const RECORD_BYTES = 8192;
/** Priorities under 8 are the kernel's own: programs can write to the log, but not with those. */
const XID_RECORD =
  /^[0-7],\d+,(\d+),[^;]*;NVRM: Xid \((?:PCI:)?([\da-f]+:[\da-f]+:[\da-f]+)(\.\d)?[^)]*\): (\d+)(?:, (.*))?/i;

export type LoggedXid = Omit<Xid, "gpuId">;

/** One record of /dev/kmsg. Drivers leave out the PCI function, and give the pid as a number, '<unknown>' or not at all. */
export function parseXid(record: string): LoggedXid | null {
  const [, microseconds, device, func = ".0", xid, rest = ""] = XID_RECORD.exec(record) ?? [];
  if (xid === undefined) return null;
  const pid = /^pid='?(\d+)/.exec(rest)?.[1];
  return {
    xid: Number(xid),
    pciAddress: pciAddress(`${device}${func}`),
    pid: pid === undefined ? null : Number(pid),
    message: textOrNull(rest),
    uptimeSeconds: Number(microseconds) / 1e6,
  };
}

/** The Xids in the kernel log. Where it can be read NVML is not asked, so that each is counted once. */
export class XidLog {
  private readonly buffer = Buffer.allocUnsafeSlow(RECORD_BYTES);
  private rest = "";

  private constructor(
    private readonly descriptor: number,
    private readonly afterSeconds: number,
  ) {}

  /** Null when the log may not be read. Xids up to `afterSeconds` since boot have been counted already. */
  static open(root: string, afterSeconds: number): XidLog | null {
    try {
      return new XidLog(openSync(join(root, "dev/kmsg"), constants.O_RDONLY | constants.O_NONBLOCK), afterSeconds);
    } catch {
      return null;
    }
  }

  read(gpus: GpuFacts[]): Xid[] {
    const xids: Xid[] = [];
    for (let reads = 0; reads < AT_ONCE.records && xids.length < AT_ONCE.xids; reads++) {
      const text = this.next();
      if (text === null) break;
      const lines = (this.rest + text).split("\n");
      this.rest = lines.pop()?.slice(0, RECORD_BYTES) ?? "";
      for (const logged of lines.map(parseXid)) {
        if (!logged || logged.uptimeSeconds <= this.afterSeconds) continue;
        const gpu = gpus.find(({ pciAddress }) => pciAddress !== null && pciAddress === logged.pciAddress);
        xids.push({ ...logged, gpuId: gpu?.id ?? null });
      }
    }
    return xids;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** Null at the end, for now. */
  private next(): string | null {
    try {
      return this.buffer.toString("latin1", 0, readSync(this.descriptor, this.buffer)) || null;
    } catch (error) {
      // Records were overwritten before they were read, and the next read goes on from the oldest.
      return codeOf(error) === "EPIPE" ? "" : null;
    }
  }
}
