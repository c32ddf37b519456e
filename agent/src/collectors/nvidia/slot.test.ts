import { expect, test, vi } from "vitest";
import { defaultRhythm } from "../timing";
import { Slot } from "./slot";

// The moment at which a stuck call returns cannot be chosen through a real lane.
const take = vi.hoisted(() => vi.fn());
vi.mock("../../addon", () => ({ loadAddon: () => ({ openNvmlGpuLane: () => ({ take }) }) }));

test("a stuck call that returns in the middle of a later second gives that second no sample", () => {
  const slot = new Slot(0, { root: "/", machineKey: "a-machine", knownGpus: [], rhythm: defaultRhythm });
  const answer = (now: number, given: object) => {
    take.mockReturnValueOnce(given);
    slot.takeAnswer(now);
    return slot.report(now)?.readings;
  };
  slot.identify(0);
  answer(0, { identity: { name: "A GPU" } });
  slot.sample(0, false);

  slot.begin(1);
  expect(answer(1, { sample: { utilizationPercent: 99 } })).toBeNull();
  slot.begin(2);
  slot.sample(2, false);
  expect(answer(2, { sample: { utilizationPercent: 1 } })).toEqual({ utilizationPercent: 1 });
});
