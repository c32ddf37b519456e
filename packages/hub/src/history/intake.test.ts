import { emptyColumn, limits } from "@warpwatch/model";
import { expect, test } from "vitest";
import { blockAt, DAY, historyOn, NOW, uploaded, withHistory } from "../../../../tests/support/history";
import { addHost, openTestStore } from "../../../../tests/support/stores";

const START = NOW - 600;
const busy = (second: number, ...values: (number | null)[]) => blockAt(second, { utilizationPercent: values });
const event = { sequence: 1, second: START, kind: "boot", data: {} };

withHistory("intake", (h) => {
  const means = async (gpuId = "gpu") =>
    (await h.points({ scope: { gpuId }, from: START, to: NOW, stepSeconds: 1 })).map(([, , mean]) => mean);

  test("commits blocks, events and the cursor together, and a resend changes nothing", async () => {
    const upload = { blocks: [uploaded("gpu", busy(START, 1, 2))], events: [event, event], through: 2 ** 40 };
    expect(await h.service.storedThrough(h.hostId, "spool")).toBeNull();
    for (const through of [upload.through, 7, null]) {
      expect(await h.service.accept(h.hostId, "spool", { ...upload, through })).toEqual({ ok: true, refused: [] });
    }
    expect(await h.service.storedThrough(h.hostId, "spool")).toBe(2 ** 40);
    expect(await means()).toEqual([1, 2]);
    expect(await h.store.prisma.event.findMany()).toMatchObject([{ at: new Date(START * 1000), kind: "boot" }]);
  });

  test("never overwrites a stored second", async () => {
    await h.service.keep(h.hostId, [{ gpuId: "gpu", block: busy(START, 1, null, 3) }]);
    await h.send(h.hostId, "gpu", busy(START, 9, 2, 9), busy(START, 8, 8, 8, 4));
    expect(await means()).toEqual([1, 2, 3, 4]);
  });

  test("loses no second when two hubs write and roll up one minute at once", async () => {
    const store = await openTestStore(h.options);
    const other = await historyOn(store);
    const second = NOW - 7200;
    const writers = [h, other].map(async (hub, turn) => {
      for (let offset = turn; offset < 20; offset += 2) await hub.send(h.hostId, "gpu", busy(second + offset, offset));
    });
    let writing = true;
    const written = Promise.all(writers).finally(() => (writing = false));
    while (writing) await other.upkeep();
    await written;
    await h.upkeep();
    await store.close();
    for (const scope of [{ gpuId: "gpu" }, "fleet"] as const) {
      expect(await h.points({ scope, from: second, to: second + 60, stepSeconds: 60 })).toEqual([
        scope === "fleet" ? [second, 9.5, 9.5, 9.5] : [second, 0, 9.5, 19],
      ]);
    }
  });

  test("refuses each bad item with its reason, counts it, and keeps the rest", async () => {
    const good = uploaded("gpu", busy(START, 5));
    const answer = await h.service.accept(h.hostId, "spool", {
      blocks: [
        { gpuId: "gpu", data: good.data.slice(0, 8) },
        good,
        { gpuId: "g\0", data: good.data },
        uploaded("gpu", busy(START, 101)),
        uploaded("gpu", busy(NOW + limits.futureSeconds + 1, 1)),
        uploaded("gpu", busy(NOW - 8 * DAY, 1)),
        null,
        uploaded("gpu", busy(START)),
      ],
      events: [{ ...event, second: NOW + DAY }, { ...event, data: { "k\0": "\ud800\0" } }, { kind: "boot" }],
      through: 3,
    });
    const refused = (what: string, index: number, reason: RegExp) => ({
      what,
      index,
      reason: expect.stringMatching(reason),
    });
    expect(answer).toEqual({
      ok: true,
      refused: [
        refused("block", 0, /cut short/),
        refused("block", 2, /^gpuId: /),
        refused("block", 3, /utilizationPercent is 101/),
        refused("block", 4, /6 s ahead/),
        refused("block", 5, /retention/),
        refused("block", 6, /^block: /),
        refused("event", 0, /ahead/),
        refused("event", 2, /^sequence: /),
      ],
    });
    expect(await means()).toEqual([5]);
    expect(await h.store.prisma.host.findMany()).toMatchObject([{ refusedCount: 8 }]);
    expect(await h.store.prisma.event.count()).toBe(1);
  });

  test.each([
    ["text", /^upload: /],
    [{ blocks: 3, through: 1 }, /^blocks: /],
    [{ blocks: [], through: -1 }, /^through: /],
    [{ blocks: Array(limits.blocksPerUpload + 1).fill(0), through: 1 }, /^blocks: .*2000/],
  ])("names the field of malformed envelope %#", async (upload, error) => {
    const answer = await h.service.accept(h.hostId, "spool", upload);
    expect(answer).toEqual({ ok: false, retry: false, error: expect.stringMatching(error) });
  });

  test("lets neither a deleted host nor a delivery that the database refuses spoil a batch", async () => {
    const [deleted, unlucky] = [await addHost(h.store), await addHost(h.store)];
    await h.service.deleteHost(deleted);
    const answers = await Promise.all([
      h.send(deleted, "gone", busy(START, 1)),
      h.service.accept(unlucky, "PostgreSQL refuses \0", { blocks: [uploaded("lost", busy(START, 1))], through: 1 }),
      h.send(h.hostId, "gpu", busy(START, 2)),
    ]);
    expect(answers).toMatchObject([{ ok: false, retry: false }, { ok: false, retry: true }, { ok: true }]);
    expect([await means("gone"), await means("lost"), await means()]).toEqual([[], [], [2]]);
  });

  test("refuses series beyond a host's limit", async () => {
    const blocks = Array.from({ length: limits.seriesPerHost + 1 }, (_, gpu) => uploaded(`g${gpu}`, busy(START, 1)));
    expect(await h.service.accept(h.hostId, "spool", { blocks: [null, ...blocks], through: 1 })).toMatchObject({
      refused: [{ index: 0 }, { index: limits.seriesPerHost + 1, reason: expect.stringContaining("1024 series") }],
    });
    expect(await h.send(h.hostId, "g0", busy(START + 1, 2))).toEqual({ ok: true, refused: [] });
  });

  test("keeps a minute readable when merging would give it too many metrics", async () => {
    const wide = (first: number) => ({
      minute: START / 60,
      columns: Array.from({ length: limits.metricsPerSeries }, (_, index) => {
        const column = emptyColumn(first + index, { base: 10, exponent: 0 });
        column.values[0] = 1;
        return column;
      }),
    });
    await h.send(h.hostId, "gpu", busy(START, 5));
    expect(await h.send(h.hostId, "gpu", wide(1000), wide(2000))).toMatchObject({ ok: true });
    expect(await means()).toEqual([5]);
  });

  test("treats a damaged row as a gap that a resend fills", async () => {
    await h.send(h.hostId, "gpu", busy(START, 1));
    await h.store.prisma.$executeRaw`UPDATE telemetry.seconds SET data = substring(data for 3)`;
    await h.upkeep();
    expect(await means()).toEqual([]);
    await h.send(h.hostId, "gpu", busy(START, 1));
    expect(await means()).toEqual([1]);
  });

  test("commits what is waiting before it stops", async () => {
    void h.service.keep(h.hostId, [{ gpuId: "gpu", block: busy(START, 7) }]);
    await h.service.stop();
    expect(await means()).toEqual([7]);
  });

  test("asks for a retry while the database is dead, and stores what it saw once it is back", async () => {
    await h.send(h.hostId, "gpu", busy(START, 1));
    await h.kill();
    const kept = h.service.keep(h.hostId, [{ gpuId: "gpu", block: busy(START + 1, 2) }]);
    expect(await h.send(h.hostId, "gpu", busy(START + 2, 3))).toEqual({
      ok: false,
      retry: true,
      error: expect.stringContaining("unavailable"),
    });
    await h.restart();
    await kept;
    expect(await h.send(h.hostId, "gpu", busy(START + 2, 3))).toMatchObject({ ok: true });
    expect(await means()).toEqual([1, 2, 3]);
  });
});
