import type {
  AlertTotals,
  HostCells,
  HostDetail,
  HostOutline,
  LiveSample,
  LoadAverages,
  Update,
} from "@warpwatch/model";
import { byName } from "../lib/order";

/** Longer than the time between two fetches of a live chart, so that the two always overlap. */
const TAIL_SECONDS = 150;

export interface LiveHost {
  outline: HostOutline;
  cells: HostCells | null;
}

export interface LiveData {
  /** The hub's clock at the last update, in seconds since 1970. It stands still while no updates are applied. */
  now: number;
  /** Null until the whole fleet has arrived. */
  fleet: ReadonlyMap<string, LiveHost> | null;
  details: ReadonlyMap<string, HostDetail>;
  /** The latest samples of the watched hosts, oldest first. */
  samples: readonly LiveSample[];
  /** Null until the first update. */
  alerts: AlertTotals | null;
  /** The fleet's, while it is watched. */
  loadAverages?: LoadAverages | null;
}

/** Cells are matched to GPUs by position, so they outlive an outline only if its GPUs are the same. */
function hasSameGpus(before: HostOutline, after: HostOutline): boolean {
  return before.gpus.length === after.gpus.length && before.gpus.every(({ id }, at) => id === after.gpus[at]?.id);
}

function nextFleet(before: LiveData["fleet"], update: Update): LiveData["fleet"] {
  if (!before && !update.wholeFleet) return null;
  const fleet = new Map(update.wholeFleet ? [] : before);
  for (const id of update.removedHostIds ?? []) fleet.delete(id);
  // Pages sort the hosts by name each second, which costs little when they are nearly in order.
  for (const outline of update.outlines?.toSorted(byName) ?? []) {
    const known = fleet.get(outline.id);
    fleet.set(outline.id, { outline, cells: known && hasSameGpus(known.outline, outline) ? known.cells : null });
  }
  for (const cells of update.cells ?? []) {
    const host = fleet.get(cells[0]);
    if (host) fleet.set(cells[0], { outline: host.outline, cells });
  }
  return fleet;
}

export function applyUpdate(data: LiveData, update: Update): LiveData {
  const now = update.now / 1000;
  const details = new Map(data.details);
  for (const id of update.removedHostIds ?? []) details.delete(id);
  for (const detail of update.details ?? []) details.set(detail.id, detail);
  const samples = update.samples?.length
    ? [...data.samples, ...update.samples].filter(({ second }) => second > now - TAIL_SECONDS)
    : data.samples;
  const { loadAverages = data.loadAverages } = update;
  return {
    now,
    loadAverages,
    fleet: nextFleet(data.fleet, update),
    details,
    samples,
    alerts: update.alerts ?? data.alerts,
  };
}
