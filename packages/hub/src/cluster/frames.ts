import type { Agents } from "../fleet/agents";
import type { Fleet, FleetHost } from "../fleet/fleet";
import type { MessageOf, Send } from "./messages";
import { adoptPart, encodePart } from "./parts";

/** Hubs repeat what they watch each second, so a wish outlasts a few lost messages but not its hub. */
const WISH_MS = 5000;

/** Sends a host's frames to the other hubs only while a browser on one of them is watching it. */
export class Frames {
  private readonly wishes = new Map<string, { hostIds: Set<string>; until: number }>();
  private wasWatching = false;

  constructor(private readonly parts: { fleet: Fleet; agents: Agents; send: Send }) {}

  isWatchedElsewhere({ row }: FleetHost): boolean {
    for (const [hubId, { hostIds, until }] of this.wishes) {
      if (performance.now() > until) this.wishes.delete(hubId);
      else if (hostIds.has(row.id)) return true;
    }
    return false;
  }

  /** Those with a socket here are named too, so that their frames follow at once if they move. */
  tellWatched(hostIds: string[]): void {
    if (hostIds.length > 0 || this.wasWatching) this.parts.send({ kind: "watching", hostIds });
    this.wasWatching = hostIds.length > 0;
  }

  hearWatching(hubId: string, { hostIds }: MessageOf<"watching">): void {
    const fresh = hostIds.flatMap((id) => {
      const host = this.parts.fleet.host(id);
      return host && !this.wishes.get(hubId)?.hostIds.has(id) ? host : [];
    });
    this.wishes.set(hubId, { hostIds: new Set(hostIds), until: performance.now() + WISH_MS });
    // The latest second may have come after the page read its history.
    for (const host of fresh) this.pass(host);
  }

  pass(host: FleetHost): void {
    const { agents, send } = this.parts;
    if (!this.isWatchedElsewhere(host) || !agents.connectionOf(host.row.id)) return;
    send({ kind: "pulse", hostId: host.row.id, pulse: encodePart(host.summary, "pulse") });
  }

  hearPulse({ hostId, pulse }: MessageOf<"pulse">): void {
    const { fleet, agents } = this.parts;
    const host = fleet.host(hostId);
    if (host && !agents.connectionOf(hostId)) adoptPart(fleet, host, "pulse", pulse);
  }
}
