import { expect, test } from "vitest";
import { busyFleet } from "../../../../tests/support/busy-fleet";
import { PendingUpdate } from "./pending-update";
import { Updates } from "./updates";

function fleetPages(count: number) {
  const { fleet, hosts } = busyFleet(3);
  const sent = [];
  const nsp = { to: (ids) => ({ emit: (_event, update) => sent.push({ ids, ...update }) }) };
  const totals = { warningCount: 0, criticalCount: 0, revision: 1 };
  const updates = new Updates({ fleet, privacy: { shownTo: (_role, answer) => answer }, alertTotals: () => totals });
  const viewers = Array.from({ length: count }, (_, id) => ({
    socket: { id, nsp, conn: { transport: { writable: true } } },
    pending: new PendingUpdate({ fleet: false, hostIds: [] }),
  }));
  const watchFleet = (viewer) => updates.watch(viewer, { fleet: true, hostIds: [] });
  for (const viewer of viewers) watchFleet(viewer);
  function tick() {
    sent.length = 0;
    updates.tick(viewers);
    return sent.map(({ ids, outlines = [], removedHostIds = [] }) => [ids, outlines.length, removedHostIds.length]);
  }
  return { fleet, hosts, viewers, sent, watchFleet, tick };
}

test("browsers share one message, and a slow one is told later what it missed", () => {
  const { fleet, hosts, viewers, tick } = fleetPages(3);
  const slow = viewers[2].socket.conn.transport;
  slow.writable = false;
  fleet.setOnline(hosts[0], false);
  fleet.remove(hosts[1].row.id);
  expect(tick()).toEqual([[[0, 1], 1, 1]]);
  slow.writable = true;
  expect(tick()).toEqual([
    [[2], 1, 1],
    [[0, 1], 0, 0],
  ]);
  expect(tick()).toEqual([[[0, 1, 2], 0, 0]]);
});

test("a browser that keeps asking for the whole fleet gets it once a tick", () => {
  const { viewers, sent, watchFleet, tick } = fleetPages(1);
  for (let again = 0; again < 20; again++) watchFleet(viewers[0]);
  expect(sent).toHaveLength(1);
  expect(tick()).toEqual([[[0], 3, 0]]);
});
