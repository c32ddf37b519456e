import { encodeBlock } from "@warpwatch/model";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { blockAt } from "../../../../tests/support/history";
import { lacksPostgres, type Postgres, startPostgres } from "../../../../tests/support/postgres";
import { cleanUp } from "../../../../tests/support/processes";
import { addHost, openTestStore } from "../../../../tests/support/stores";
import { until } from "../../../../tests/support/wait";
import type { Store } from "../store";

const DAY = 1440;
/** 2024-10-04, in minutes. */
const OLD = 20_000 * DAY;
const NOW = OLD + 10 * DAY;

// These need a second session, which the embedded database does not have.
describe.skipIf(lacksPostgres())("expiry on PostgreSQL", () => {
  let postgres: Postgres;
  let store: Store;
  let hostId: string;
  beforeAll(async () => {
    postgres = await startPostgres();
    store = await openTestStore({ databaseUrl: postgres.url });
    hostId = await addHost(store);
  });
  afterAll(async () => {
    await store?.close();
    await postgres?.stop();
    await cleanUp();
  });

  function write(minute: number) {
    const data = Buffer.from(encodeBlock(blockAt(minute * 60, { fanPercent: [1] })));
    return store.telemetry.ingest([{ hostId, blocks: [{ gpuId: "gpu", minute, data }], spool: null, refusedCount: 0 }]);
  }
  const expire = () => store.telemetry.partitions.expire("seconds", 7, { wall: NOW, trusted: NOW });
  const rollUp = async () => {
    while ((await store.telemetry.rollUpHours(NOW)) || (await store.telemetry.rollUpFleet(NOW)));
  };
  const oldRows = async () => (await postgres.query(`SELECT FROM telemetry.seconds WHERE minute < ${NOW}`)).length;

  test("waits for the rollup of what it would drop, and a dropped day can be written again", async () => {
    for (let round = 0; round < 2; round++) {
      await write(OLD);
      expect(await expire()).toEqual([]);
      await rollUp();
      expect(await expire()).toEqual(["seconds_20241004"]);
    }
  });

  test("lets ingest pass a slow reader, and finishes a detach that was interrupted", async () => {
    await write(OLD);
    await write(NOW);
    await rollUp();
    const reader = new pg.Client(postgres.url);
    await reader.connect();
    await reader.query("BEGIN; SELECT FROM telemetry.seconds");
    const interrupted = expire().catch((error) => error);
    await until("the detach", async () => (await postgres.query("SELECT FROM pg_inherits WHERE inhdetachpending"))[0]);
    expect(await write(NOW + DAY)).toEqual([{ overLimit: [] }]);
    await postgres.query("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'ALTER TABLE%'");
    expect(await interrupted).toMatchObject({ code: "57014" });
    await reader.end();
    expect(await expire()).toEqual(["seconds_20241004"]);
  });

  test("takes back a detached day whose seconds still await their rollup", async () => {
    await write(OLD);
    await postgres.query("ALTER TABLE telemetry.seconds DETACH PARTITION telemetry.seconds_20241004 CONCURRENTLY");
    expect(await expire()).toEqual([]);
    expect(await oldRows()).toBe(1);
  });
});
