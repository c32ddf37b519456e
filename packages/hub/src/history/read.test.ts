import { randomUUID } from "node:crypto";
import { type Block, fromStored, metricByName, UserError } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockAt, DAY, HOUR, NOW, withHistory } from "../../../../tests/support/history";
import { addHost } from "../../../../tests/support/stores";

const busy = (second: number, ...values: number[]) => blockAt(second, { utilizationPercent: values });
const metrics = ["powerWatts", "memoryUsedBytes", "throttleReasons", "temperatureCelsius"] as const;
const LAST_HOUR = NOW - 1800 - HOUR;

const values = (min: number, max: number) =>
  fc.array(fc.option(fc.integer({ min, max })), { maxLength: 40, size: "max" });

/** Few minutes, so that blocks collide: on both sides of midnight and of hours, and up to the present. */
const blocks = fc
  .record({
    minutesAgo: fc.constantFrom(1, 2, 30, 31, 32, 89, 90, 91, 150, 151, 152, 3000),
    offset: fc.nat(20),
    columns: fc.record({
      powerWatts: values(0, 100_000),
      memoryUsedBytes: values(0, 200_000),
      throttleReasons: values(0, 2 ** 24 - 1),
      temperatureCelsius: values(-60, 200),
    }),
  })
  .map(({ minutesAgo, offset, columns }) => blockAt(NOW - 60 * minutesAgo + offset, columns));

const queries = fc.record({
  secondsAgo: fc.oneof(fc.integer({ min: 1, max: 10_000 }), fc.constant(3 * DAY)),
  endsAgo: fc.oneof(fc.constant(0), fc.nat(6000)),
  stepSeconds: fc.oneof(
    fc.integer({ min: 3, max: 5000 }),
    fc.integer({ min: 1, max: 90 }).map((minutes) => 60 * minutes),
    fc.constantFrom(60, HOUR, 2 * HOUR, 5 * HOUR, DAY),
  ),
});

/** What a trace should be, the slow way: every second in a map, first come first kept. */
function reference(sent: Block[], name: (typeof metrics)[number], from: number, to: number, step: number) {
  const { number, scale, unit } = metricByName[name];
  const samples = new Map<number, number>();
  for (const { minute, columns } of sent) {
    for (const [offset, value] of columns.find((column) => column.number === number)?.values.entries() ?? []) {
      const second = minute * 60 + offset;
      if (!Number.isNaN(value) && !samples.has(second)) samples.set(second, fromStored(value, scale));
    }
  }
  const startOf = (second: number) => second - (second % step);
  const unixSeconds = [...new Set([...samples.keys()].map(startOf))]
    .filter((start) => start + step > from && start < to)
    .sort((a, b) => a - b);
  const steps = unixSeconds.map((start) => [...samples].flatMap(([t, value]) => (startOf(t) === start ? value : [])));
  const fold = (combine: (a: number, b: number) => number) => steps.map((step) => step.reduce((a, b) => combine(a, b)));
  if (unit === "flags") {
    return { unixSeconds, min: fold((a, b) => a & b), mean: fold((a, b) => a | b), max: fold((a, b) => a | b) };
  }
  // Means are rounded to a hundredth of a sample's precision, and the hours tier has seven digits.
  const close = (mean: number) =>
    expect.toSatisfy((got: number) => Math.abs(got - mean) <= fromStored(0.0051, scale) + Math.abs(mean) * 2e-7);
  const mean = fold((a, b) => a + b).map((sum, index) => close(sum / steps[index].length));
  return { unixSeconds, min: fold(Math.min), mean, max: fold(Math.max) };
}

withHistory("reading", (h) => {
  test("equals a naive reference at any step, whatever the order of uploads and rollups", async () => {
    const rounds = fc.array(fc.tuple(fc.array(blocks, { minLength: 1, maxLength: 8 }), fc.boolean()), { maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(
        rounds,
        fc.array(blocks, { maxLength: 2 }),
        fc.array(queries, { minLength: 8, maxLength: 8 }),
        async (uploads, live, reads) => {
          const gpuId = randomUUID();
          const sent: Block[] = [];
          for (const [batch, rollUp] of uploads) {
            const withResent = [...batch, ...sent.slice(0, 2).reverse()];
            expect(await h.send(h.hostId, gpuId, ...withResent)).toEqual({ ok: true, refused: [] });
            sent.push(...batch);
            if (rollUp) await h.upkeep();
          }
          for (const { secondsAgo, endsAgo, stepSeconds } of reads) {
            const [from, to] = [NOW - endsAgo - secondsAgo, NOW - endsAgo];
            const presentGpus = [{ hostId: h.hostId, gpuId }];
            const query = { from, to, stepSeconds, metrics: [...metrics], presentGpus, live: () => live };
            expect(await h.read({ scope: { gpuId }, ...query })).toEqual({
              stepSeconds,
              traces: metrics.map((metric) => ({
                metric,
                gpuId,
                ...reference([...sent, ...live], metric, from, to, stepSeconds),
              })),
            });
          }
        },
      ),
      { numRuns: 15 },
    );
  });

  test("reads across pages of rows", async () => {
    const hours = Array.from({ length: 130 }, (_, hour) => LAST_HOUR - (129 - hour) * HOUR);
    await h.send(h.hostId, null, ...hours.flatMap((t) => [t, t + 60].map((at) => blockAt(at, { cpuPercent: [10] }))));
    while (await h.store.telemetry.rollUpHours(NOW / 60));
    for (const stepSeconds of [30, 60]) {
      const query = { scope: { hostId: h.hostId }, from: hours[0], to: NOW, stepSeconds };
      const points = await h.points({ ...query, metrics: ["cpuPercent"] });
      expect(points.map(([t]) => t)).toEqual(hours.flatMap((t) => [t, t + 60]));
    }
  });

  test.each([60, HOUR, 30 * DAY, 365 * DAY, 1826 * DAY])("shows a new hub's first sample in %i s", async (range) => {
    const presentGpus = [{ hostId: h.hostId, gpuId: "new" }];
    for (const scope of [{ gpuId: "new" }, { hostId: h.hostId }, "fleet"] as const) {
      const history = await h.read({ scope, from: NOW - range, to: NOW, presentGpus, live: () => [busy(NOW - 9, 42)] });
      expect(history.traces).toMatchObject([{ min: [42], mean: [42], max: [42] }]);
      expect(range / history.stepSeconds).toBeLessThanOrEqual(1000);
    }
  });

  test("gives a host's own traces and each GPU's, and follows a GPU across hosts, one host at a time", async () => {
    const other = await addHost(h.store);
    await h.send(h.hostId, null, blockAt(LAST_HOUR, { cpuPercent: [125] }));
    await h.send(h.hostId, "moved", busy(LAST_HOUR, 10));
    await h.send(h.hostId, "long-gone", busy(LAST_HOUR - DAY, 1));
    await h.send(other, "moved", busy(LAST_HOUR, 99), busy(LAST_HOUR + HOUR, 20, 60));
    await h.upkeep();
    const range = { from: LAST_HOUR, to: NOW, stepSeconds: HOUR };
    const { traces } = await h.read({
      ...range,
      scope: { hostId: h.hostId },
      metrics: ["utilizationPercent", "cpuPercent"],
      presentGpus: [{ hostId: h.hostId, gpuId: "silent" }],
    });
    expect(traces.map(({ gpuId, metric, mean }) => [gpuId, metric, mean])).toEqual([
      [null, "cpuPercent", [12.5]],
      ["silent", "utilizationPercent", []],
      ["moved", "utilizationPercent", [10]],
    ]);
    for (const stepSeconds of [30, 60, HOUR]) {
      expect(await h.points({ ...range, stepSeconds, scope: { gpuId: "moved" } })).toEqual([
        [LAST_HOUR, 10, 10, 10],
        [LAST_HOUR + HOUR, 20, 40, 60],
      ]);
    }
    expect(await Promise.all(["moved", "never", "\0"].map((id) => h.service.hasGpu(id)))).toEqual([true, false, false]);
  });

  test("averages the fleet's percentages, sums its watts, and takes in late data", async () => {
    const sample = (second: number, load: number[], deciwatts: number[], flags: number) =>
      blockAt(second, { utilizationPercent: load, powerWatts: deciwatts, throttleReasons: [flags] });
    await h.send(
      h.hostId,
      "a",
      sample(LAST_HOUR, [100, 100, 100], [1000, 2000], 1),
      sample(LAST_HOUR + 60, [20], [5], 4),
    );
    await h.upkeep();
    await h.send(await addHost(h.store), "b", sample(LAST_HOUR, [0], [500], 2));
    await h.upkeep();
    const query = { scope: "fleet", from: LAST_HOUR, to: NOW } as const;
    const names = ["utilizationPercent", "powerWatts", "throttleReasons"] as const;
    expect(await h.read({ ...query, metrics: [...names], stepSeconds: 1 })).toMatchObject({
      stepSeconds: 60,
      traces: [{ mean: [50, 20] }, { mean: [200, 0.5] }, { mean: [3, 4] }],
    });
    for (const stepSeconds of [1800, HOUR]) {
      expect((await h.read({ ...query, metrics: [...names], stepSeconds })).traces).toMatchObject([
        { min: [20], mean: [35], max: [50] },
        { min: [0.5], mean: [100.25], max: [200] },
        { min: [0], mean: [7], max: [7] },
      ]);
    }
  });

  test("adds up a large fleet by rollup, and shows no minute that only part of a fleet has reported", async () => {
    const watts = (second: number) => blockAt(second, { powerWatts: [10] });
    const query = { scope: "fleet", from: NOW - 600, to: NOW, metrics: ["powerWatts" as const] } as const;
    await h.send(h.hostId, "g0", watts(NOW - 180), watts(NOW - 60));
    await h.send(h.hostId, "g1", watts(NOW - 180));
    expect(await h.points(query)).toEqual([[NOW - 180, 2, 2, 2]]);
    const gpus = Array.from({ length: 300 }, (_, gpu) => ({ gpuId: `g${gpu}`, block: watts(NOW - 180) }));
    await h.service.keep(h.hostId, gpus);
    await h.upkeep();
    expect(await h.points(query)).toEqual([[NOW - 180, 300, 300, 300]]);
  });

  test("refuses a host's metric for a GPU, and survives the ends of time", async () => {
    const query = { scope: { gpuId: "gpu" }, from: NOW - 60, to: NOW };
    await expect(h.read({ ...query, metrics: ["cpuPercent"] })).rejects.toThrow(UserError);
    await h.send(h.hostId, "gpu", busy(NOW - 60, 3));
    for (const scope of [query.scope, "fleet"] as const) {
      expect(await h.points({ scope, from: -DAY, to: 253_402_300_799 })).toHaveLength(1);
    }
  });
});
