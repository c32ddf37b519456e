import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { addHost, onBothDatabases, openTestStore } from "../../../tests/support/stores";
import { until } from "../../../tests/support/wait";
import { isUnavailable, isUniqueViolation } from "./errors";

onBothDatabases("the store", (database) => {
  test("keeps concurrent transactions and queries apart", async () => {
    const { prisma } = database.store;
    const outcomes = await Promise.allSettled(
      Array.from({ length: 90 }, async (_, index) => {
        const key = `apart-${index}`;
        if (index % 3 === 0) return (await prisma.setting.create({ data: { key, value: index } })).value;
        return prisma.$transaction(async (transaction) => {
          await transaction.setting.create({ data: { key, value: index } });
          await sleep(1);
          if (index % 3 === 1) await transaction.setting.create({ data: { key, value: "again" } });
          return (await transaction.setting.findUniqueOrThrow({ where: { key } })).value;
        });
      }),
    );
    const kept = [...outcomes.keys()].filter((index) => index % 3 !== 1);
    expect(outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []))).toEqual(kept);
    const rows = await prisma.setting.findMany({ where: { key: { startsWith: "apart-" } } });
    expect(rows.map(({ value }) => Number(value)).sort((a, b) => a - b)).toEqual(kept);
  });

  test("gives each of many concurrent queries its own answer, among failing ones", async () => {
    const { prisma } = database.store;
    const answers = await Promise.all(
      Array.from({ length: 300 }, (_, index) =>
        index % 2
          ? prisma.$queryRaw`SELECT 600 / ${index % 3}::int AS answer`.catch(() => "failed")
          : prisma.$queryRaw`SELECT length(${"x".repeat(index * 1000)}::text) AS answer`,
      ),
    );
    const expected = (index: number) => (index % 2 ? 600 / (index % 3) : index * 1000);
    expect(answers).toEqual(
      answers.map((_, index) => (Number.isFinite(expected(index)) ? [{ answer: expected(index) }] : "failed")),
    );
  });

  test("tells a repeated key from an outage", async () => {
    const create = () => database.store.prisma.setting.create({ data: { key: "once", value: 1 } });
    await create();
    const error = await create().catch((failure) => failure);
    expect([isUniqueViolation(error), isUnavailable(error)]).toEqual([true, false]);
    expect(isUnavailable(new TypeError("a bug"))).toBe(false);
  });

  test("stores instants, whatever the server's time zone", async () => {
    const { prisma } = database.store;
    const retiredAt = new Date("2026-03-29T01:30:00.250Z");
    const id = await addHost(database.store);
    expect((await prisma.host.update({ where: { id }, data: { retiredAt } })).retiredAt).toEqual(retiredAt);
    expect(await prisma.$queryRaw`SELECT date_part('epoch', retired_at) AS at FROM hosts WHERE id = ${id}`).toEqual([
      { at: retiredAt.getTime() / 1000 },
    ]);
  });

  test("can be joined by a second process, which leaves it running", async () => {
    const second = await openTestStore(database.options);
    const id = await addHost(second);
    await second.close();
    expect(await database.store.prisma.host.count({ where: { id } })).toBe(1);
  });

  test("gives a lease to one holder until it is released or lapses", async () => {
    const { leases } = database.store;
    const hubs = ["a", "b", "c", "d"];
    const won = await Promise.all(hubs.map((hub) => leases.hold("job_1", hub, 300)));
    const winner = hubs[won.indexOf(true)];
    expect(won.filter(Boolean)).toHaveLength(1);
    await leases.hold("jobs", "elsewhere", 300);
    await leases.release("job_1", "someone else");
    expect(await leases.holders("job_")).toEqual([winner]);

    expect(await leases.hold("job_1", winner, 0.05)).toBe(true);
    await until("the lease to lapse", async () => (await leases.holders("job_")).length === 0);
    expect(await leases.hold("job_1", "next", 300)).toBe(true);
    await leases.release("job_1", "next");
    expect(await leases.hold("job_1", "last", 300)).toBe(true);
  });

  test("frees a lease that was taken before the clock went back", async () => {
    const { leases, prisma } = database.store;
    await prisma.lease.create({ data: { name: "stuck", holder: "gone", expiresAt: new Date("2999-01-01") } });
    expect(await leases.hold("stuck", "next", 30)).toBe(true);
  });
});
