import { cpSync } from "node:fs";
import { diffFacts, emptyLedger, factsSchema, limits } from "@warpwatch/model";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { batchesOf } from "../../../tests/support/spool";
import { Notices } from "../notices";
import { Spool, SpoolFolder } from "../spool";
import { Chronicle } from "./chronicle";

afterAll(cleanUp);

function observation(version: string, gpuCount = 0) {
  const gpus = Array.from({ length: gpuCount }, (_, n) => ({
    id: `g${n}`,
    vendor: "nvidia",
    name: "G",
    vbiosVersion: version,
    powerLimitWatts: Number(version),
  }));
  const facts = factsSchema.parse({ host: { hostname: "a", kernel: version }, gpus });
  return { facts, status: { sources: [], gpus: [] }, sample: { host: {}, gpus: [] } };
}

function start(folder: string) {
  const spool = new Spool({ folder: new SpoolFolder(folder, 2 ** 24), phase: 0, notices: new Notices(() => {}) });
  return { folder, spool, chronicle: new Chronicle(spool.ledger) };
}

test("each change is spooled once, wherever the agent stops or is killed", async () => {
  const step = fc.tuple(fc.constantFrom("1", "2", "3"), fc.constantFrom("go on", "seal", "stop", "kill"));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
    let agent = start(scratchFolder());
    for (const [index, [version, then]] of steps.entries()) {
      const { changes, ledger } = agent.chronicle.next(observation(version), true, false);
      const stamp = { bootId: "b", bootSeconds: 0, wallSeconds: 0, offset: 0, second: 1_800_000_000 + 40 * index };
      agent.spool.record({ stamp, host: [], gpus: [], events: changes, ledger });
      if (then === "seal") agent.spool.seal("finished");
      if (then === "go on" || then === "seal") continue;
      if (then === "stop") await agent.spool.close();
      const copy = scratchFolder();
      cpSync(agent.folder, copy, { recursive: true, filter: (path) => !path.endsWith(".new") });
      await agent.spool.close();
      agent = start(copy);
      await agent.spool.close();
    }
    await agent.spool.close();
    const told = batchesOf(agent.spool).flatMap(({ events }) =>
      events.map(({ data }) => `${data.before}>${data.after}`),
    );
    expect(told).toEqual(
      steps.slice(1).flatMap(([after], index) => (after === steps[index][0] ? [] : `${steps[index][0]}>${after}`)),
    );
  });
  await fc.assert(property, { numRuns: 15 });
});

test("the changes of the largest host are spread over seconds, so that they fit an upload", () => {
  const chronicle = new Chronicle(
    diffFacts(emptyLedger, { ...observation("1", limits.gpusPerHost), isKnown: true }).ledger,
  );
  const changed = observation("2", limits.gpusPerHost);
  expect([1, 2, 3, 4].map(() => chronicle.next(changed, true, false).changes.length)).toEqual([100, 100, 57, 0]);
});

test("only an agent with no history of its own goes on from the hub's", () => {
  const { ledger } = diffFacts(emptyLedger, { ...observation("1"), isKnown: true });
  const [fresh, now] = [new Chronicle(emptyLedger), observation("2")];
  fresh.next(now, true, false);
  expect(fresh.inherit(ledger)).toBe(true);
  expect(fresh.next(now, true, false).changes).toMatchObject([{ data: { before: "1", after: "2" } }]);
  expect([fresh.inherit(ledger), new Chronicle(ledger).inherit(emptyLedger)]).toEqual([false, false]);
});
