import { emptyColumn, MAX_STORED } from "@warpwatch/model";
import { collect } from "@warpwatch/store";
import { expect, test, vi } from "vitest";
import { blockAt, DAY, HOUR, historyOn, NOW, setWallClock, withHistory } from "../../../../tests/support/history";
import { addHost } from "../../../../tests/support/stores";
import { until } from "../../../../tests/support/wait";
import { createLog } from "../log";
import { defaultRetention, RetentionPolicy } from "./retention";
import { Upkeep } from "./upkeep";

const THEN = NOW - 1800 - HOUR;
const busy = (second: number, ...values: number[]) => blockAt(second, { utilizationPercent: values });

withHistory("upkeep", (h) => {
  const query = { scope: { gpuId: "gpu" }, from: THEN, to: THEN + 60 };
  async function rowCounts() {
    const [counts] = await h.store.prisma.$queryRaw<object[]>`
      SELECT (SELECT count(*)::int FROM telemetry.seconds) AS seconds,
             (SELECT count(*)::int FROM telemetry.minutes) AS minutes,
             (SELECT count(*)::int FROM telemetry.hours WHERE series_id > 0) AS hours,
             (SELECT count(*)::int FROM telemetry.fleet) AS fleet`;
    return Object.values(counts);
  }

  test("rolls up by itself once started, into rows that plain SQL reads", async () => {
    await h.send(h.hostId, "gpu", blockAt(THEN, { powerWatts: [1000, 1005, 4000] }), busy(NOW - 60, 1));
    await h.service.start();
    const hourly = () => h.store.prisma.$queryRaw<object[]>`SELECT * FROM telemetry.hourly`;
    await until("the rollup", async () => (await hourly()).length > 0);
    await h.service.stop();
    expect(await hourly()).toMatchObject([
      { host_id: h.hostId, gpu_id: "gpu", hour: new Date(THEN * 1000), metric: 7, seconds: 3, min: 100, max: 400 },
    ]);
    expect(await h.store.leases.holders("history")).toEqual([]);
  });

  test("leaves the work to the hub that holds the lease", async () => {
    await h.upkeep("one");
    await h.send(h.hostId, "gpu", busy(THEN, 1));
    await h.upkeep("another");
    expect(await rowCounts()).toEqual([1, 0, 0, 0]);
  });

  test("expires each tier in its time, and reads from what is left", async () => {
    const event = { sequence: 1, second: THEN, kind: "boot", data: {} };
    await h.service.accept(h.hostId, "spool", { blocks: [], events: [event], through: 1 });
    await h.send(h.hostId, "gpu", busy(THEN, 10, 30));
    for (const [days, counts, stepSeconds] of [
      [7, [1, 1, 1, 1], 1],
      [8, [0, 1, 1, 1], 60],
      [98, [0, 0, 1, 1], HOUR],
    ] as const) {
      await h.passTimeTo(NOW + days * DAY);
      await h.upkeep();
      expect(await rowCounts()).toEqual(counts);
      const traces = [{ mean: stepSeconds === 1 ? [10, 30] : [20] }];
      expect(await h.read({ ...query, stepSeconds: 1 })).toMatchObject({ stepSeconds, traces });
    }
    expect(await h.store.prisma.event.count()).toBe(1);
    await h.passTimeTo(NOW + 1900 * DAY);
    await h.upkeep();
    expect([...(await rowCounts()), await h.store.prisma.event.count()]).toEqual([0, 0, 0, 0, 0]);
  });

  test("expires and refuses nothing because the clock is a year ahead", async () => {
    await h.send(h.hostId, "gpu", busy(THEN, 10));
    setWallClock(NOW + 365 * DAY);
    await h.send(h.hostId, "gpu", busy(NOW + 365 * DAY, 99));
    await h.upkeep();
    expect(await h.send(h.hostId, "gpu", busy(THEN + 1, 20))).toEqual({ ok: true, refused: [] });
    setWallClock(NOW);
    await h.upkeep();
    expect((await h.read({ ...query, stepSeconds: 1 })).traces).toMatchObject([{ mean: [10, 20] }]);
  });

  test("still bounds the disk when the clock was rightly set far ahead", async () => {
    await h.service.setRetention({ ...defaultRetention, secondsDays: 1 });
    setWallClock(NOW + 400 * DAY);
    await h.send(h.hostId, "gpu", ...[0, 395, 396, 397, 398, 399, 400].map((days) => busy(THEN + days * DAY, 1)));
    await h.upkeep();
    expect((await rowCounts())[0]).toBe(4);
  });

  test("never lets late data replace a fuller summary whose seconds have expired", async () => {
    await h.send(h.hostId, "gpu", busy(THEN, 10, 30));
    await h.passTimeTo(NOW + 10 * DAY);
    await h.upkeep();
    await h.service.setRetention({ ...defaultRetention, secondsDays: 200 });
    await h.send(h.hostId, "gpu", busy(THEN, 10), busy(THEN + 60, 50));
    const range = { from: THEN, to: THEN + HOUR, stepSeconds: 1 };
    for (const rolledUp of [false, true]) {
      if (rolledUp) await h.upkeep();
      expect((await h.read({ ...query, ...range })).traces).toMatchObject([{ mean: [20, 50] }]);
    }
    expect((await h.read({ scope: "fleet", ...range })).traces).toMatchObject([{ mean: [20, 50] }]);

    await h.service.setRetention(defaultRetention);
    await h.passTimeTo(NOW + 100 * DAY);
    await h.upkeep();
    await h.service.setRetention({ ...defaultRetention, secondsDays: 200 });
    await h.send(h.hostId, "gpu", busy(THEN, 10));
    await h.upkeep();
    expect(await h.points({ ...query, stepSeconds: HOUR })).toEqual([[THEN, 10, 30, 50]]);
  });

  test("keeps metrics that only a newer release knows, at any scale", async () => {
    const blockOf = (minute: number, number: number, exponent: number, value: number) => {
      const column = emptyColumn(number, { base: 10, exponent });
      column.values[0] = value;
      return { minute: THEN / 60 + minute, columns: [column] };
    };
    const blocks = [blockOf(0, 900, -1, 20), blockOf(1, 900, 0, MAX_STORED), blockOf(2, 901, 40, MAX_STORED)];
    await h.send(h.hostId, "gpu", ...blocks);
    await h.upkeep();
    const { id } = await h.store.prisma.series.findFirstOrThrow();
    const span = { from: THEN / 60, to: NOW / 60 };
    const [pack] = await collect(h.store.telemetry.rows.packs(id, span));
    expect(pack.tallies.map(({ number }) => number)).toEqual([900, 901]);
    const rows = await h.store.prisma.$queryRaw`SELECT metrics, minima FROM telemetry.hours WHERE series_id = ${id}`;
    expect(rows).toEqual([{ metrics: [900], minima: [2] }]);
  });

  test("rolls nothing up while it is put off, which is for 90 s at most", async () => {
    await h.send(h.hostId, "gpu", busy(THEN, 1));
    const log = createLog("error");
    const upkeep = new Upkeep(h.store, new RetentionPolicy(h.store, {}), log, "test");
    upkeep.putOff(30);
    upkeep.putOff(0);
    await upkeep.run();
    expect(await rowCounts()).toEqual([1, 0, 0, 0]);
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 90_000);
    upkeep.putOff(30);
    await upkeep.run().finally(() => later.mockRestore());
    expect(await rowCounts()).toEqual([1, 1, 1, 1]);
  });

  test("removes all that a deleted host had, and nothing else", async () => {
    await h.send(h.hostId, "gone", busy(THEN, 1), busy(NOW - 60, 1));
    await h.send(await addHost(h.store), "gpu", busy(THEN, 3));
    await h.upkeep();
    await h.service.deleteHost(h.hostId);
    expect(await h.service.hasGpu("gone")).toBe(false);
    await h.passTimeTo(NOW + HOUR);
    await h.upkeep();
    expect((await rowCounts()).slice(0, 3)).toEqual([1, 1, 1]);
    expect(await h.points(query)).toEqual([[THEN, 3, 3, 3]]);
  });

  test("stores retention for every hub, under the flags of each", async () => {
    expect(await h.service.retention()).toEqual({ secondsDays: 7, minutesDays: 90, hoursDays: 1826 });
    await h.service.setRetention({ secondsDays: 2, minutesDays: 3, hoursDays: 4 });
    const other = await historyOn(h.store, { minutesDays: 30, hoursDays: undefined });
    expect(await other.service.retention()).toEqual({ secondsDays: 2, minutesDays: 30, hoursDays: 4 });
  });
});
