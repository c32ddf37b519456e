import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { FleetRounds } from "../../packages/hub/src/alerts/fleet-rounds";
import { Fleet } from "../../packages/hub/src/fleet/fleet";
import { createRun } from "../../packages/hub/src/runs/create";
import { Dispatcher } from "../../packages/hub/src/runs/dispatcher";
import { openServerStore } from "../support/stores";

// The long fault run stalls hubs at random moments. These stall one at the worst: just after it has taken a lease.

afterEach(() => vi.useRealTimers());

/** After `stallNext`, the next lease that is granted has lapsed by the time that the hub hears of it. */
async function stallingStore() {
  const real = await openServerStore();
  onTestFinished(() => real.close());
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  let stalls = false;
  async function hold(name: string, holder: string, seconds: number) {
    const isHeld = await real.leases.hold(name, holder, stalls ? 0 : seconds);
    if (stalls) vi.advanceTimersByTime(600_000);
    stalls = false;
    return isHeld;
  }
  return { store: { ...real, leases: { hold } }, stallNext: () => (stalls = true) };
}

test("a hub that wakes from a stall changes no run, and blames no host for the time that it slept", async () => {
  const { store, stallNext } = await stallingStore();
  const fleet = new Fleet();
  const data = {
    name: "a",
    activeName: "a",
    secretHash: "a",
    agentVersion: "1",
    bootId: "b",
    labels: {},
    declared: {},
  };
  const host = fleet.setRow(await store.prisma.host.create({ data }));
  const spec = { suite: "quick", deadlineSeconds: 60 };
  const run = { spec, targets: [{ host, gpus: [], isPartial: false }], startAt: new Date() };
  await createRun(store.prisma, run, { trigger: "request", scheduleId: null, createdBy: "ada" });
  const dispatcher = new Dispatcher({ store, fleet, hubId: "sleeper", isInMaintenance: () => false }, 15);
  const stateAfterRound = () => dispatcher.round().then(async () => (await store.prisma.runTask.findFirst())?.state);

  stallNext();
  expect(await stateAfterRound()).toBe("queued");
  expect(await stateAfterRound()).toBe("waiting");
  for (let round = 0; round < 2; round++) {
    vi.advanceTimersByTime(10_000);
    await dispatcher.round();
  }
  expect(await stateAfterRound()).toBe("unreachable");
});

test("a hub that wakes from a stall raises no alert from what it knew, and reads the alerts again", async () => {
  const { store, stallNext } = await stallingStore();
  const [book, drafts] = [{ sync: vi.fn(), hostIds: vi.fn(() => []) }, { hostIds: () => [] }];
  const rounds = new FleetRounds({ store, hubId: "sleeper", book, drafts, judges: { ofFleet: [] } });
  const counts = () => ({ syncs: book.sync.mock.calls.length, judgings: book.hostIds.mock.calls.length });

  await rounds.run();
  await rounds.run();
  expect(counts()).toEqual({ syncs: 1, judgings: 2 });
  stallNext();
  await rounds.run();
  expect(rounds.holdsLease).toBe(false);
  expect(counts()).toEqual({ syncs: 1, judgings: 2 });
  await rounds.run();
  expect(counts()).toEqual({ syncs: 2, judgings: 3 });
});
