import { fromRow, gpuMetrics, hostMetrics } from "@warpwatch/model";
import { afterAll, expect, test } from "vitest";
import { gpuId, healthyHost } from "../../../tests/support/hosts";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { batchesOf } from "../../../tests/support/spool";
import { Notices } from "../notices";
import { Spool, SpoolFolder } from "../spool";
import { Reporter } from "./reporter";

afterAll(cleanUp);

test.for([
  { saved: "ok", journalled: "hung", now: "hung", told: ["hung"] },
  { saved: "ok", journalled: "hung", now: "ok", told: ["hung", "ok"] },
  { saved: "hung", journalled: "ok", now: "ok", told: ["ok"] },
] as const)(
  "a kill that leaves a GPU saved as $saved and journalled as $journalled, now $now, tells $told",
  async (given) => {
    const [path, notices] = [scratchFolder(), new Notices(() => {})];
    const momentAt = (second: number) => ({ bootId: "boot", bootSeconds: second, wallSeconds: 1_800_000_000 + second });
    const killed = new Spool({ folder: new SpoolFolder(path, 2 ** 24), phase: 0, notices });
    const stamp = killed.timeline.take(momentAt(1)) ?? expect.unreachable();
    const event = { kind: "gpu-state", gpuId: gpuId(), data: { state: given.journalled } };
    killed.record({ stamp, host: [], gpus: [], events: [event] });
    await killed.synchronise({ askedAt: 1, hubSeconds: 1_800_000_001, answered: momentAt(1) });

    const { facts, status } = healthyHost({ gpus: [{ status: { state: given.now } }] });
    const reporter = new Reporter({
      ...{ key: "key", folder: new SpoolFolder(path, 2 ** 24), notices, gpuStates: { [gpuId()]: given.saved } },
      // The link never starts, since the host does not become known.
      hub: { url: new URL("http://127.0.0.1"), ca: null },
      isKnown: () => false,
      credentials: () => expect.unreachable(),
      now: () => momentAt(5),
      observe: () => ({ facts, status, sample: { host: fromRow(hostMetrics, []), gpus: [fromRow(gpuMetrics, [])] } }),
      onSample: () => reporter.stop({ waitForHub: false }),
    });
    await reporter.run();
    const events = batchesOf(reporter.spool).flatMap(({ events }) => events);
    expect(events.filter(({ kind }) => kind === "gpu-state").map(({ data }) => data.state)).toEqual(given.told);
  },
);
