import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Notices } from "@warpwatch/agent/notices";
import { taskFile } from "@warpwatch/agent/runs";
import { Spool, SpoolFolder } from "@warpwatch/agent/spool";
import { AgentState } from "@warpwatch/agent/state";
import { diffFacts, emptyLedger, gpuMetrics, toRow } from "@warpwatch/model";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { newTask } from "../../agent/src/runs/task";
import { cases, damagedText } from "../support/fuzz";
import { cleanUp, scratchFolder } from "../support/processes";
import { batchesOf, valuesIn } from "../support/spool";
import { facts, status, work } from "./samples";

afterAll(cleanUp);

/** Gives `check` copies of a folder, each with one file damaged. Damage may give a file a newer version, which is refused. */
function withDamage(folder: string, count: number, check: (copy: string) => Promise<void>) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.includes("."));
  const damages = files.map((file) =>
    fc.tuple(fc.constant(file), damagedText(readFileSync(join(folder, file), "utf8"))),
  );
  const property = fc.asyncProperty(fc.oneof(...damages), async ([file, text]) => {
    const copy = scratchFolder();
    cpSync(folder, copy, { recursive: true });
    writeFileSync(join(copy, file), text);
    await check(copy).catch((error) => {
      if (!/from a newer Warpwatch/.test(error.message)) throw error;
    });
    rmSync(copy, { recursive: true });
  });
  return fc.assert(property, { numRuns: cases(count) });
}

test("a damaged agent.json gives what was saved or nothing, field by field", async () => {
  const folder = scratchFolder();
  const machine = { machineId: "m", name: "gpu-01", hardware: ["board"], bootId: "boot" };
  const state = await AgentState.open(folder, machine);
  const health = { bootId: "boot", mostNvlinks: {}, activePorts: [], errors: { standing: [], throughSeconds: 4 } };
  await state.update({ hostId: "host", knownGpus: facts.gpus, gpuStates: { a: "lost" }, health });
  await withDamage(folder, 20, async (copy) => {
    const { saved } = await AgentState.open(copy, machine);
    expect(saved.secret).toBeTypeOf("string");
    expect([state.saved.knownGpus, []]).toContainEqual(saved.knownGpus);
    expect([state.saved.gpuStates, {}]).toContainEqual(saved.gpuStates);
    expect([health, undefined]).toContainEqual(saved.health);
  });
});

test("a damaged runs.json gives the tasks that were saved, or none", async () => {
  const folder = scratchFolder();
  const order = { taskId: "t", runId: "r", work, gpuIds: null, allowHeavy: false, hasTurn: true, isOverdue: false };
  const tasks = [newTask(order, facts)];
  await taskFile(join(folder, "runs.json")).save(tasks);
  await withDamage(folder, 20, async (copy) =>
    expect([tasks, []]).toContainEqual(taskFile(join(copy, "runs.json")).load()),
  );
});

test("a damaged spool gives no wrong value or second, and takes new samples", async () => {
  const START = 1_800_000_000;
  const momentAt = (second: number) => ({ bootId: "boot", bootSeconds: second, wallSeconds: START + second });
  const open = (path: string) =>
    new Spool({ folder: new SpoolFolder(path, 2 ** 24), phase: 0, notices: new Notices(() => {}) });
  const synchronise = (spool: Spool, second: number) =>
    spool.synchronise({ askedAt: second, hubSeconds: START + second, answered: momentAt(second) });
  const sample = (spool: Spool, second: number) => {
    const stamp = spool.timeline.take(momentAt(second)) ?? expect.unreachable();
    spool.record({ stamp, host: [], gpus: [["GPU-0", toRow(gpuMetrics, { smClockMhz: second })]], events: [] });
  };
  const folder = scratchFolder();
  const spool = open(folder);
  spool.ledger = diffFacts(emptyLedger, { facts: { ...facts, gpus: [] }, status, isKnown: true }, 1).ledger;
  sample(spool, 1);
  await synchronise(spool, 2);
  sample(spool, 2);
  await spool.close();
  sample(spool, 3);

  await withDamage(folder, 20, async (copy) => {
    const reopened = open(copy);
    expect([spool.ledger, emptyLedger]).toContainEqual(reopened.ledger);
    await synchronise(reopened, 10);
    sample(reopened, 10);
    await reopened.close();
    const values = valuesIn(batchesOf(reopened), "GPU-0", "smClockMhz");
    expect(values.at(-1)).toEqual([START + 10, 10]);
    for (const [second, value] of values) expect(second).toBe(START + value);
  });
});
