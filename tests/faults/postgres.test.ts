import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { lacksPostgres, startPostgres } from "../support/postgres";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { expectSpoolsStored, reportingHost, startHub } from "./rig";

afterAll(cleanUp);

describe.skipIf(lacksPostgres())("on PostgreSQL", { timeout: 180_000 }, () => {
  test("a database put back to an earlier state is refilled", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const url = await postgres.createDatabase();
    const hub = await startHub({ env: { DATABASE_URL: url } });
    const host = await reportingHost(hub);
    const database = new URL(url).pathname.slice(1);

    await hub.kill();
    await until("a backup", () => postgres.query(`CREATE DATABASE backup TEMPLATE ${database}`));
    await hub.start();
    await host.reports(6);
    await expectSpoolsStored(hub, host);

    const before = await host.stored();
    await hub.kill();
    await postgres.query(`DROP DATABASE ${database} WITH (FORCE)`);
    await postgres.query(`ALTER DATABASE backup RENAME TO ${database}`);
    await hub.start();
    expect((await host.stored()).length).toBeLessThan(before.length - 5);
    host.start([]);
    await host.reports();
    await expectSpoolsStored(hub, host);
    expect(await host.stored()).toEqual(expect.arrayContaining(before));
  });
});
