import { expect, onTestFinished, test, vi } from "vitest";
import { Peers } from "./peers";

test("a peer whose lease lapsed while the database was away gets time to renew it, but no longer", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  let holders = ["me", "other"];
  const peers = new Peers({ hubId: "me", store: { leases: { holders: async () => holders } } });
  await peers.refresh();
  holders = ["me"];
  const seen = [];
  for (const seconds of [60, 6, 6]) {
    vi.advanceTimersByTime(1000 * seconds);
    await peers.refresh();
    seen.push(peers.all);
  }
  expect(seen).toEqual([["other"], ["other"], []]);
});
