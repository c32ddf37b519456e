import { FLEET_BYTES_PER_TICK, type HostCells, type HostOutline, type Update } from "@warpwatch/model";
import type { Fleet, FleetHost } from "../fleet/fleet";
import { sharedLoadAverages } from "../load/views";
import { cellsOf, outlineOf } from "./views";

/** Outlines never wait, but take their bytes from the cells of this tick and the next few, up to half of each. */
const MAX_DEBT_BYTES = 5 * FLEET_BYTES_PER_TICK;

export type FleetPart = Pick<Update, "wholeFleet" | "outlines" | "cells" | "removedHostIds" | "loadAverages">;

export const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** What the fleet page is told each second. It is worked out once, however many browsers show that page. */
export class FleetFeed {
  private readonly outlines = new WeakMap<FleetHost, { outline: HostOutline; text: string }>();
  private readonly changedIds = new Set<string>();
  /** The host that has waited longest comes first: a set keeps the order in which they were first added. */
  private readonly sampled = new Set<FleetHost>();
  private debt = 0;

  constructor(
    private readonly fleet: Fleet,
    isWatched: () => boolean,
  ) {
    fleet.on("sampled", (host) => {
      if (isWatched()) this.sampled.add(host);
    });
    fleet.on("removed", (hostId) => {
      if (isWatched()) this.changedIds.add(hostId);
    });
    fleet.on("changed", (host) => {
      const before = this.outlines.get(host)?.text;
      this.outlines.delete(host);
      // Most changes, such as a process's memory, do not show on the fleet page.
      if (isWatched() && this.drawn(host).text !== before) this.changedIds.add(host.row.id);
    });
  }

  whole(): FleetPart {
    const part = this.partAbout(this.fleet.hostsInService().map(({ row }) => row.id));
    return { ...part, wholeFleet: true, outlines: part.outlines ?? [] };
  }

  /** Call once a second. `changedIds` are the hosts that a browser must be told of later if it misses this part. */
  tick(): { part: FleetPart; changedIds: string[] } {
    const changedIds = [...this.changedIds];
    this.changedIds.clear();
    const part = this.partAbout(changedIds);
    for (const id of changedIds) {
      const host = this.fleet.host(id);
      if (host) this.sampled.delete(host);
    }
    this.debt += JSON.stringify(part).length;
    const repaid = Math.min(this.debt, FLEET_BYTES_PER_TICK / 2);
    this.debt = Math.min(this.debt - repaid, MAX_DEBT_BYTES);
    part.cells = unlessEmpty([...(part.cells ?? []), ...this.takeTurn(FLEET_BYTES_PER_TICK - repaid)]);
    return { part, changedIds };
  }

  /** These hosts as they are now. Cells follow their outline's order of GPUs, so it never goes without them. */
  partAbout(hostIds: Iterable<string>): FleetPart {
    const { fleet } = this;
    const present: FleetHost[] = [];
    const goneIds: string[] = [];
    for (const id of hostIds) {
      const host = fleet.host(id);
      if (host && !host.row.retiredAt) present.push(host);
      else goneIds.push(id);
    }
    return {
      outlines: unlessEmpty(present.map((host) => this.drawn(host).outline)),
      cells: unlessEmpty(present.map((host) => cellsOf(fleet, host)).filter((cells) => cells !== null)),
      removedHostIds: unlessEmpty(goneIds),
      loadAverages: sharedLoadAverages(fleet),
    };
  }

  private takeTurn(bytes: number): HostCells[] {
    const turn: HostCells[] = [];
    let room = bytes;
    for (const host of this.sampled) {
      if (room <= 0) break;
      this.sampled.delete(host);
      const cells = this.fleet.host(host.row.id) === host && !host.row.retiredAt && cellsOf(this.fleet, host);
      if (!cells) continue;
      turn.push(cells);
      room -= JSON.stringify(cells).length + 1;
    }
    return turn;
  }

  private drawn(host: FleetHost): { outline: HostOutline; text: string } {
    const known = this.outlines.get(host);
    if (known) return known;
    const outline = outlineOf(this.fleet, host);
    const drawn = { outline, text: JSON.stringify([outline, host.row.retiredAt]) };
    this.outlines.set(host, drawn);
    return drawn;
  }
}
