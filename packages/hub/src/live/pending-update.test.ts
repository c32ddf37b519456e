import { CELLS_PER_TICK } from "@warpwatch/model";
import type { HostRow } from "@warpwatch/store";
import { expect, test } from "vitest";
import { Fleet } from "../fleet/fleet";
import { PendingUpdate } from "./pending-update";

test("in a fleet too large for one tick, hosts take turns and none is starved", () => {
  const fleet = new Fleet();
  const hosts = Array.from({ length: CELLS_PER_TICK * 2.5 }, (_, id) =>
    fleet.setRow({ id: `${id}`, retiredAt: null } as HostRow),
  );
  for (const host of hosts) fleet.setSample(host, { second: 1, host: [], gpus: new Map() });
  const pending = new PendingUpdate(fleet, { fleet: true, hostIds: [] });
  expect(pending.take(true).cells).toHaveLength(hosts.length);
  const served = new Set<string>();
  for (let tick = 0; tick < 3; tick++) {
    for (const host of hosts) pending.noteSample(host);
    const { cells = [] } = pending.take(true);
    expect(cells).toHaveLength(CELLS_PER_TICK);
    for (const [id] of cells) served.add(id);
  }
  expect(served.size).toBe(hosts.length);
});
