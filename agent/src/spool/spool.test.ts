import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gpuMetrics, toRow } from "@warpwatch/model";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { batchesOf, valuesIn } from "../../../tests/support/spool";
import { Notices } from "../notices";
import { DEFAULT_SPOOL_MIB, SpoolFolder } from "./folder";
import type { NewEvent } from "./minute";
import { Spool } from "./spool";

const START = 1_800_000_000;
const MIB = 2 ** 20;
const FEW = { numRuns: 30 };

afterAll(cleanUp);

const clockAt = (second: number) => (second * 7) % 1999;
const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);
const expected = (from: number, count: number) => range(from, count).map((second) => [second, clockAt(second)]);

/** A host that booted at START, and the agent's part of it. Nothing is read from a real clock. */
function openHost({ path = scratchFolder(), bound = MIB, gpus = 1, second = START, connected = true } = {}) {
  const log: string[] = [];
  const spool = new Spool({
    folder: new SpoolFolder(path, bound),
    phase: 0,
    notices: new Notices((line) => log.push(line)),
  });
  const now = () => ({ bootId: "boot", bootSeconds: host.second - START, wallSeconds: 0 });
  const host = {
    spool,
    log,
    path,
    second,
    connect: () => spool.synchronise({ askedAt: now().bootSeconds, hubSeconds: host.second, answered: now() }),
    sample(seconds: number, events: NewEvent[] = []) {
      for (let count = 0; count < seconds; count++, host.second++) {
        const stamp = spool.timeline.take(now());
        if (!stamp) throw new Error(`${host.second} was taken before`);
        const row = toRow(gpuMetrics, { smClockMhz: clockAt(host.second) });
        spool.record({ stamp, host: [1, 2, 3], gpus: range(0, gpus).map((id) => [`GPU-${id}`, row]), events });
        spool.seal("finished");
      }
    },
    /** What a new process finds after a SIGKILL, with the files changed by `harm` in between. */
    afterKill(harm: (path: string) => void = () => {}) {
      const copy = scratchFolder();
      // The header's draft may be renamed at any moment.
      cpSync(path, copy, { recursive: true, filter: (file) => !file.endsWith(".new") });
      harm(copy);
      return openHost({ path: copy, bound, gpus, second: host.second, connected: false });
    },
    values: (after = 0) => valuesIn(batchesOf(spool, after), "GPU-0", "smClockMhz"),
    events(after = 0) {
      host.sample(1);
      spool.seal("all");
      return batchesOf(spool, after).flatMap(({ events }) => events);
    },
  };
  if (connected) void host.connect();
  return host;
}

const filesOf = (path: string, extension: string) =>
  readdirSync(path)
    .filter((name) => name.endsWith(extension))
    .map((name) => join(path, name));
const bytesOf = (files: string[]) => files.reduce((sum, file) => sum + statSync(file).size, 0);
const distinct = (values: number[][]) => [...new Map(values.map((pair) => [`${pair}`, pair])).values()];

describe("Spool", () => {
  test("keeps every sample and event across kills and clean stops, at positions that only grow", async () => {
    const run = fc.record({ seconds: fc.integer({ min: 1, max: 130 }), killed: fc.boolean(), connects: fc.boolean() });
    const property = fc.asyncProperty(fc.array(run, { minLength: 1, maxLength: 4 }), async (runs) => {
      let host = openHost({ connected: false });
      for (const { seconds, killed, connects } of runs) {
        host.sample(1, [{ kind: "boot", gpuId: null, data: {} }]);
        if (connects) await host.connect();
        host.sample(seconds - 1);
        if (!killed) await host.spool.close();
        host = host.afterKill();
      }
      await host.connect();
      const batches = batchesOf(host.spool);
      // A kill between a batch and the removal of its journal repeats it, which the hub ignores.
      expect(distinct(host.values()).sort()).toEqual(expected(START, host.second - START));
      const events = distinct(
        batches.flatMap(({ events }) => events.map(({ sequence, second }) => [sequence, second])),
      );
      expect(new Set(events.map(([sequence]) => sequence)).size).toBe(runs.length);
      expect(events).toHaveLength(runs.length);
      const positions = batches.map(({ position }) => position);
      expect(positions).toEqual([...new Set(positions)].sort((a, b) => a - b));
      await host.spool.close();
    });
    await fc.assert(property, FEW);
  });

  test("knows its last Xid, whether a kill finds that in a journal or in a segment", async () => {
    const host = openHost();
    const lastXid = () => new SpoolFolder(host.path, MIB).lastXid();
    host.sample(
      1,
      [7.5, 9].map((uptimeSeconds) => ({ kind: "xid", gpuId: null, data: { uptimeSeconds } })),
    );
    host.sample(1, [{ kind: "boot", gpuId: null, data: { uptimeSeconds: 50 } }]);
    expect(lastXid()).toEqual({ bootId: "boot", uptimeSeconds: 9 });
    await host.spool.close();
    expect(filesOf(host.path, ".journal")).toEqual([]);
    expect(lastXid()).toEqual({ bootId: "boot", uptimeSeconds: 9 });
  });

  test("a torn journal costs only the torn second, and says so", () => {
    const host = openHost();
    host.sample(20);
    const after = host.afterKill((path) => {
      const [journal = ""] = filesOf(path, ".journal");
      truncateSync(journal, statSync(journal).size - 30);
    });
    expect(after.values()).toEqual(expected(START, 19));
    expect(after.events()).toMatchObject([{ kind: "spool-dropped", data: { seconds: 1, cause: "damaged" } }]);
    expect(after.log).toEqual(["Dropped 1 s of samples: part of the spool is damaged."]);
  });

  test("a damaged byte anywhere in a segment costs at most its minute, and never gives a wrong value", async () => {
    const host = openHost();
    host.sample(300);
    await host.spool.close();
    const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 255 }), async (place, flip) => {
      const after = host.afterKill((path) => {
        const [segment = ""] = filesOf(path, ".segment");
        const bytes = readFileSync(segment);
        bytes[place % bytes.length] ^= flip;
        writeFileSync(segment, bytes);
      });
      const values = after.values();
      expect(values.length).toBeGreaterThanOrEqual(240);
      expect(values).toEqual(values.map(([second]) => [second, clockAt(second)]));
      if (values.length < 300) expect(after.events()).toMatchObject([{ data: { seconds: null, cause: "damaged" } }]);
      await after.spool.close();
    });
    await fc.assert(property, FEW);
  });

  test("a torn tail that the hub had acknowledged is no loss, and its positions are not used again", async () => {
    const host = openHost();
    host.sample(150);
    await host.spool.close();
    const through = batchesOf(host.spool).at(-1)?.position ?? 0;
    const after = host.afterKill((path) => {
      const [segment = ""] = filesOf(path, ".segment");
      truncateSync(segment, statSync(segment).size - 100);
    });
    after.sample(9);
    expect(after.spool.resumeFrom(through)).toBe(true);
    expect(after.events(through)).toEqual([]);
    expect(after.values(through)).toEqual(expected(START + 150, 10));
  });

  test("takes a new id when the hub knows positions that it never gave", async () => {
    const host = openHost();
    await host.spool.close();
    const [snapshot, original] = [host.afterKill(), host.afterKill()];
    original.sample(70);
    snapshot.sample(200);
    expect(snapshot.spool.id).toBe(original.spool.id);
    expect(snapshot.spool.resumeFrom(batchesOf(original.spool).at(-1)?.position ?? 0)).toBe(false);
    expect(snapshot.spool.id).not.toBe(original.spool.id);
  });

  test("stays within its bound, and counts exactly the seconds that it dropped", async () => {
    const bound = 160 * 1024;
    const host = openHost({ bound, gpus: 4 });
    host.sample(4 * 3600);
    // Sealing may itself evict, which only the next second reports.
    host.events();
    const reported = host.events().reduce((sum, { data }) => sum + Number(data.seconds), 0);
    await host.spool.close();
    const values = host.values();
    expect(bytesOf(filesOf(host.path, ""))).toBeLessThan(bound);
    expect(values.length).toSatisfy((count) => count > 3600 && count < 4 * 3600);
    expect(values).toEqual(expected(host.second - values.length, values.length));
    expect(reported + values.length).toBe(host.second - START);
    expect(host.log[0]).toMatch(/^Dropped \d+ s of samples: the spool is full/);
  });

  test("keeps what the hub has until the bound evicts it, which is no drop", async () => {
    let host = openHost({ bound: 160 * 1024, gpus: 4 });
    host.sample(3600);
    host.spool.acknowledge(batchesOf(host.spool).at(-1)?.position ?? 0);
    await host.spool.close();
    host = host.afterKill();
    expect(host.values()).toHaveLength(3600);
    while (host.values()[0]?.[0] === START) host.sample(600);
    expect(host.events()).toEqual([]);
    expect(host.log).toEqual([]);
  });

  test("the default bound holds more than a day of 16 GPUs whose every metric is noise", async () => {
    const { spool, path } = openHost();
    let draws = 0;
    const wild = () => gpuMetrics.map(() => (++draws * draws * 7919) % 65_521);
    for (const second of range(0, 120)) {
      const stamp = { bootId: "boot", bootSeconds: second, wallSeconds: 0, offset: START, second: START + second };
      spool.record({
        stamp,
        host: [1, 2, 3],
        gpus: range(10, 16).map((n) => [`GPU-${`${n}`.repeat(18)}`, wild()]),
        events: [],
      });
    }
    await spool.close();
    expect(bytesOf(filesOf(path, ".segment")) * 720).toBeLessThan(0.75 * DEFAULT_SPOOL_MIB * MIB);
  });

  test("holds samples in memory while the disk refuses them, and writes them when it can", async () => {
    const host = openHost();
    await host.spool.close();
    rmSync(host.path, { recursive: true });
    host.sample(125);
    expect(host.values()).toEqual(expected(START, 120));
    mkdirSync(host.path);
    await host.spool.close();
    expect(host.afterKill().values()).toEqual(expected(START, 125));
    expect(host.log).toEqual([expect.stringMatching(/^Cannot write the spool/), "The spool can be written again."]);
  });

  test("refuses a newer format and leaves it untouched", () => {
    const path = scratchFolder();
    writeFileSync(join(path, "spool.json"), '{"version":2}');
    writeFileSync(join(path, "0000000000000001.journal"), "something new");
    expect(() => openHost({ path })).toThrow(/format 2, from a newer Warpwatch/);
    expect(filesOf(path, "").map((file) => readFileSync(file, "utf8"))).toEqual(["something new", '{"version":2}']);
  });

  test("a damaged header costs the spool its id, and no samples", async () => {
    const host = openHost();
    host.sample(70);
    await host.spool.close();
    const after = host.afterKill((path) => truncateSync(join(path, "spool.json"), 20));
    expect(after.spool.id).not.toBe(host.spool.id);
    expect(after.values()).toEqual(expected(START, 70));
  });
});
