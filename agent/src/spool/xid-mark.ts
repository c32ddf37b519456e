import type { Entry } from "./minute";

/** The latest Xid that has an event. The kernel log still holds it, and a new process must not count it again. */
export interface XidMark {
  bootId: string;
  uptimeSeconds: number;
}

export function withXidsOf(mark: XidMark | undefined, { stamp: { bootId }, events }: Entry): XidMark | undefined {
  for (const { kind, data } of events) {
    const uptimeSeconds = Number(data.uptimeSeconds);
    if (kind === "xid" && (mark?.bootId !== bootId || uptimeSeconds > mark.uptimeSeconds))
      mark = { bootId, uptimeSeconds };
  }
  return mark;
}
