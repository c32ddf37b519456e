import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { lacksPostgres, startPostgres } from "../support/postgres";
import { cleanUp } from "../support/processes";
import { until } from "../support/wait";
import { expectSpoolsStored, reportingHost, startHub } from "./rig";

afterAll(cleanUp);

describe.skipIf(lacksPostgres())("on PostgreSQL", { timeout: 180_000 }, () => {
  test("nothing is lost when the server is killed, and a database put back to an earlier state is refilled", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const url = await postgres.createDatabase();
    const hub = await startHub({ env: { DATABASE_URL: url } });
    const host = await reportingHost(hub);
    const database = new URL(url).pathname.slice(1);

    await hub.kill();
    await until("a backup", () => postgres.query(`CREATE DATABASE backup TEMPLATE ${database}`));
    await hub.start();
    await host.reports();

    await postgres.kill();
    // The flush at SIGTERM, and the hub's own saving of the open minute, both meet a database that is down.
    expect(await host.agent.stop()).toBe(0);
    await host.start([]).printed(/The hub cannot take this host now/);
    await host.samples(2);
    await postgres.start();
    await host.reports();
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
