import { type Change, type Facts, requireColumn } from "@warpwatch/model";
import type { HostPlan } from "./fleet";
import { DRIVERS, KERNELS } from "./host-facts";
import { nvidiaIdOf } from "./ids";

const MINUTE = 60;
const DAY = 86_400;
/** The GPU that went from the first of these hosts to the second. */
const MOVE = { from: "a100-01", to: "a100-02", index: 3, secondsAgo: 5 * DAY };

export type PastChange = Change & { secondsAgo: number };

function changed(
  secondsAgo: number,
  gpuId: string | null,
  fact: string,
  before: Change["data"][string],
  after: typeof before,
): PastChange {
  return { secondsAgo, kind: "fact-changed", gpuId, data: { fact, label: requireColumn(fact).label, before, after } };
}

function upgradeOf({ host }: Facts, secondsAgo: number): PastChange[] {
  const { current, older } = DRIVERS;
  const reboot = [
    { secondsAgo, kind: "boot", gpuId: null, data: { uptimeSeconds: 41 } },
    changed(secondsAgo, null, "kernel", KERNELS.older, host.kernel),
  ];
  if (host.driverVersion !== current.driverVersion) return reboot;
  const driverFacts = ["driverVersion", "cudaVersion"] as const;
  return [...reboot, ...driverFacts.map((fact) => changed(secondsAgo, null, fact, older[fact], current[fact]))];
}

function movesOf({ name, model }: HostPlan): PastChange[] {
  const { from, to, index, secondsAgo } = MOVE;
  const moved = { gpuId: nvidiaIdOf(to, index), data: { name: model.name } };
  if (name === to) return [{ ...moved, secondsAgo, kind: "gpu-added" }];
  if (name !== from) return [];
  return [
    { ...moved, secondsAgo: secondsAgo + DAY, kind: "gpu-seen" },
    { ...moved, secondsAgo: secondsAgo + 40 * MINUTE, kind: "gpu-removed" },
    { ...moved, gpuId: nvidiaIdOf(from, index), secondsAgo: secondsAgo + 40 * MINUTE, kind: "gpu-added" },
  ];
}

/** The changes that led to a host's facts: an upgrade, and on some hosts a moved GPU or a power limit put back. */
export function pastOf(plan: HostPlan, facts: Facts, chance: number): PastChange[] {
  if (plan.isPlain) return [];
  const { id, powerLimitWatts: watts } = facts.gpus[0] ?? {};
  const restored = id && watts && plan.powerLimitRestored;
  return [
    ...upgradeOf(facts, Math.floor((1 + 3 * chance) * DAY)),
    ...movesOf(plan),
    ...(restored
      ? [
          changed(DAY / 2, id, "powerLimitWatts", watts, watts - 100),
          changed(9 * MINUTE, id, "powerLimitWatts", watts - 100, watts),
        ]
      : []),
  ];
}
