import { CELLS_PER_TICK } from "@warpwatch/model";
import { expect, test } from "vitest";
import { busyFleet } from "../../../../tests/support/busy-fleet";
import { FleetFeed } from "./fleet-feed";

const HOSTS = 300;

test("in a fleet too large for one tick, hosts take turns, none is starved, and changes do not wait", () => {
  const { fleet, hosts, sampleAll } = busyFleet(HOSTS);
  const feed = new FleetFeed(fleet, () => true);
  sampleAll();
  expect(feed.whole().cells).toHaveLength(HOSTS);
  const served = new Set<string>();
  for (let tick = 0; tick < (HOSTS * 8) / CELLS_PER_TICK; tick++) {
    sampleAll();
    const changed = hosts.slice(3 * tick, 3 * tick + 3);
    for (const host of changed) fleet.setRow({ ...host.row, labels: { tick: `${tick}` } });
    const { part } = feed.tick();
    expect(part.outlines.map(({ id }) => id)).toEqual(changed.map(({ row }) => row.id));
    expect(JSON.stringify(part).length).toBeLessThan(46_000);
    for (const [id] of part.cells) served.add(id);
  }
  expect(served.size).toBe(HOSTS);
});

test("a change that the fleet page does not show is not sent", () => {
  const { fleet, hosts } = busyFleet(1);
  const feed = new FleetFeed(fleet, () => true);
  feed.whole();
  fleet.setStatus(hosts[0], structuredClone(hosts[0].summary.status));
  expect(feed.tick().part.outlines).toBeUndefined();
});
