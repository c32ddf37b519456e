/** `gpu-seen` says only that a GPU is in a host: at the host's first sighting, after a boot, or back from being lost. */
export const arrivalKinds: readonly string[] = ["gpu-added", "gpu-seen"];

/** What one host said of a GPU. `lost` stands for a `gpu-state` event with that state. */
export interface Presence {
  hostId: string;
  kind: "gpu-added" | "gpu-seen" | "gpu-removed" | "lost";
  /** Whether that host's agent is connected now. */
  isOnline: boolean;
  /** From an earlier reading. A move stays one when the host that it left comes back. */
  movedFrom: string | null;
}

/** What such an event means beside those of the other hosts. */
export interface Placement {
  /** The arrival is a move from this host. */
  movedFrom: string | null;
  /** It is no change, or one that a move has told already. */
  hidden: boolean;
}

const isArrival = ({ kind }: Presence): boolean => arrivalKinds.includes(kind);

/**
 * Whether the GPU had left `home` when another host reported it. A host that was off tells so only later, or never,
 * while virtual GPUs in two running hosts can share a UUID.
 */
function hadLeft(home: Presence, earlier: Presence[], later: Presence[]): boolean {
  const isOwn = ({ hostId }: Presence): boolean => hostId === home.hostId;
  if (!isArrival(earlier.findLast(isOwn) ?? home)) return true;
  const news = later.filter(isOwn).find(({ kind }) => kind !== "lost");
  if (news) return news.kind === "gpu-removed";
  return later.some(isOwn) || !home.isOnline;
}

/** Reads one GPU's events, oldest first. Hosts upload in any order, so it is asked again whenever one comes. */
export function placeGpu(events: readonly Presence[]): Placement[] {
  let home: { arrival: Presence; byMove: boolean } | null = null;
  const movedOut = new Set<string>();
  return events.map((event, index): Placement => {
    const { hostId, kind } = event;
    const isHome = home?.arrival.hostId === hostId;
    if (!isArrival(event)) {
      if (home && isHome) home.byMove = false;
      return { movedFrom: null, hidden: kind === "gpu-removed" && movedOut.has(hostId) };
    }
    // A reimaged host sees a GPU first, and learns from the hub afterwards that it is new.
    if (isHome && event.movedFrom === null)
      return { movedFrom: null, hidden: kind === "gpu-seen" || home?.byMove === true };
    const from = isHome ? undefined : home?.arrival;
    const isMove = from && (event.movedFrom !== null || hadLeft(from, events.slice(0, index), events.slice(index + 1)));
    const movedFrom = isMove ? from.hostId : event.movedFrom;
    if (movedFrom) movedOut.add(movedFrom);
    movedOut.delete(hostId);
    home = { arrival: event, byMove: movedFrom !== null };
    return { movedFrom, hidden: kind === "gpu-seen" && movedFrom === null };
  });
}
