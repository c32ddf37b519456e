import { EventEmitter } from "node:events";
import type { HostRow, Store } from "@warpwatch/store";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { healthyHost } from "../../../../tests/support/hosts";
import { cleanUp } from "../../../../tests/support/processes";
import { findingOf } from "../../../../tests/support/spells";
import { addHost, openServerStore, silentLog } from "../../../../tests/support/stores";
import { Fleet } from "../fleet/fleet";
import { LiveWindows } from "../fleet/live-windows";
import { Board } from "./board";
import { Book } from "./book";
import { Drafts } from "./drafts";
import { expireAlerts } from "./expiry";
import { FleetRounds } from "./fleet-rounds";
import { HostRounds } from "./host-rounds";
import { Judges } from "./judges";
import { MaintenanceMode } from "./maintenance";
import { usualRhythm } from "./rhythm";

// The engine's parts on a real database, with the usual rhythm and a clock that the test moves.

const START = 1_800_000_000;
const HOLD = 60;
const fault = (changes = {}) => findingOf({ check: "power-limit-lowered", ...changes });

let store: Store;
let row: HostRow;
beforeAll(async () => {
  store = await openServerStore();
});
beforeEach(async () => {
  await store.prisma.host.deleteMany();
  await store.prisma.lease.deleteMany();
  row = await store.prisma.host.findUnique({ where: { id: await addHost(store) } });
  vi.useFakeTimers({ toFake: ["Date"], now: START * 1000 });
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
afterAll(() => store.close().finally(cleanUp));

async function startEngine(hubId = "hub") {
  const fleet = new Fleet();
  const host = fleet.setRow(row);
  Object.assign(host.summary, healthyHost());
  const connection = { host, windows: new LiveWindows(), isDescribed: true, connectedAt: 0 };
  const agents = Object.assign(new EventEmitter(), { connectionOf: () => connection });
  const book = new Book(store);
  const judges = new Judges();
  judges.rulebook.tuningFor = ({ id }) => ({
    enabled: true,
    severity: null,
    holdSeconds: id === "host-offline" ? 0 : HOLD,
  });
  const drafts = new Drafts(book, usualRhythm);
  const parts = { store, fleet, agents, book, drafts, judges, hubId, rhythm: usualRhythm, log: silentLog };
  const [board, hostRounds, fleetRounds] = [new Board(parts), new HostRounds(parts), new FleetRounds(parts)];
  let judged = (): unknown[] => [];
  const hostJudge = vi.fn(() => ({ findings: judged(), skipped: [] }));
  judges.ofHosts.splice(0, 1, hostJudge);
  judges.ofFleet.push({
    checks: ["host-offline", "drift"],
    judge: async () => new Map([[row.id, { findings: judged(), skipped: [] }]]),
  });
  await book.sync();
  const moveTo = (second, findings) => {
    vi.setSystemTime((START + second) * 1000);
    judged = typeof findings === "function" ? findings : () => findings;
  };
  const open = () => board.entries().map(({ alert }) => alert);
  const engine = {
    ...{ book, drafts, connection, open, agents, hostRounds, hostJudge, moveTo },
    /** Judges the host, which connects at the first call. */
    judge(second, findings) {
      moveTo(second, findings);
      connection.connectedAt ||= START + second;
      host.online = true;
      agents.emit("welcomed", connection);
      hostRounds.judgeDue();
    },
    async round(second, findings) {
      engine.judge(second, findings);
      await drafts.commit();
      return open();
    },
    async fleetRound(second, findings) {
      moveTo(second, findings);
      await fleetRounds.run();
      await drafts.commit();
      return open();
    },
  };
  return engine;
}

const stored = () => store.prisma.alert.findMany({ orderBy: { firedAt: "asc" } });
const revision = async () => (await store.prisma.alertRevision.findFirst()).latest;
const fail = () => {
  throw new Error("broken");
};

test("a hold runs on through a restart, and nothing resolves until the host has settled", async () => {
  const [{ id }] = await (await startEngine()).round(0, [fault()]);
  const second = await startEngine();
  await second.round(50, []);
  expect(await second.round(HOLD, [fault()])).toMatchObject([{ id, state: "firing" }]);

  const third = await startEngine();
  await third.round(100, []);
  expect(await third.round(129, [])).toMatchObject([{ id, unconfirmed: "the host has only just connected" }]);
  await third.round(130, []);
  expect(await third.round(149, [])).toHaveLength(1);
  expect(await third.round(150, [])).toEqual([]);
  expect(await stored()).toMatchObject([{ id, resolution: "fixed" }]);
});

test("judges hear of a warning that is only pending, and not of info", async () => {
  const engine = await startEngine();
  for (const [second, severity] of ["info", "warning", "warning"].entries())
    engine.judge(second, [fault({ severity })]);
  expect(engine.hostJudge.mock.calls.map(([, , hasAlert]) => hasAlert)).toEqual([false, false, true]);
});

test("a host is judged as soon as a hold runs out, without waiting for its next round", async () => {
  const engine = await startEngine();
  vi.spyOn(performance, "now").mockImplementation(() => Date.now());
  await engine.round(0, [fault()]);
  await engine.round(HOLD - 0.5, [fault()]);
  engine.moveTo(HOLD, [fault()]);
  engine.hostRounds.judgeDue();
  await engine.drafts.commit();
  expect(engine.open()).toMatchObject([{ state: "firing" }]);
});

test("maintenance set through another hub releases the driver, a day at a time, until it ends", async () => {
  const [owner, other] = [await startEngine("owner"), await startEngine("other")];
  const told = [];
  owner.connection.socket = { emit: (_event, seconds) => told.push(seconds) };
  const maintenance = new MaintenanceMode(owner);
  const endsAt = new Date((START + 100_000) * 1000);
  const data = { hostId: row.id, by: "ada", reason: "new driver", startedAt: new Date(), endsAt, releaseDriver: true };
  await other.book.decide((database) => database.maintenance.create({ data }));
  await owner.book.sync();
  for (const second of [10, 90_000, 100_000, 200_000]) {
    owner.moveTo(second, []);
    maintenance.tellAgents();
  }
  expect(told).toEqual([86_400, 10_000, 0]);
  expect(maintenance.of(row.id)).toBeNull();
});

test("a host is not judged on what an earlier connection said, and a judge that throws resolves nothing", async () => {
  const engine = await startEngine();
  engine.connection.isDescribed = false;
  expect(await engine.round(0, [fault()])).toEqual([]);
  engine.connection.isDescribed = true;
  await engine.round(1, [fault()]);
  await engine.round(100, fail);
  expect(await engine.round(200, fail)).toMatchObject([{ unconfirmed: "the hub failed while judging the host" }]);
});

test("two hubs that find the same fault make one alert, and a hub that lags cannot undo its firing", async () => {
  const [one, other] = [await startEngine("one"), await startEngine("other")];
  const [{ id }] = await one.round(0, [fault()]);
  expect(await other.round(1, [fault()])).toMatchObject([{ id }]);
  expect(await other.round(HOLD, [fault()])).toMatchObject([{ id, state: "firing" }]);
  one.judge(HOLD - 1, [fault({ severity: "critical" })]);
  await one.drafts.commit();
  expect(one.open()).toMatchObject([{ id, state: "firing" }]);
  expect(await stored()).toHaveLength(1);
});

test("what happens while the database is down is stored afterwards, with its own times", async () => {
  const engine = await startEngine();
  const outage = vi.spyOn(engine.book, "change").mockRejectedValue(new Error("down"));
  const course = [[0, fault()], [60, fault()], [70], [90], [100, fault()], [160, fault()]];
  for (const [second, ...findings] of course) await expect(engine.round(second, findings)).rejects.toThrow("down");
  expect(engine.open()).toEqual([]);
  outage.mockRestore();
  await engine.drafts.commit();
  const at = (second) => new Date((START + second) * 1000);
  expect(await stored()).toMatchObject([
    { firedAt: at(60), resolvedAt: at(90) },
    { firedAt: at(160), resolvedAt: null },
  ]);
});

test("a reading that wavers, or a fault that comes and goes, is written once a minute", async () => {
  const engine = await startEngine();
  await engine.round(0, [fault(), fault({ subject: "flapping" })]);
  await engine.round(HOLD, [fault(), fault({ subject: "flapping" })]);
  const before = await revision();
  const wavering = (second) => [
    fault({ evidence: { second } }),
    ...(second % 8 === 0 ? [fault({ subject: "flapping" })] : []),
  ];
  for (let second = 64; second < 124; second += 4) await engine.round(second, wavering(second));
  expect(await revision()).toBe(before);
  expect(await engine.round(124, wavering(124))).toContainEqual(expect.objectContaining({ evidence: { second: 124 } }));
});

test("text that Postgres refuses holds up nothing, and evidence keeps its order", async () => {
  const [alert] = await (await startEngine()).round(0, [fault({ summary: "a\0\ud800", evidence: { long: 1, a: 2 } })]);
  expect(alert.summary).toBe("a\ufffd\ufffd");
  expect(Object.keys(alert.evidence)).toEqual(["long", "a"]);
});

test("an offline host's alert rises to critical, drops its acknowledgement, and holds back the rest", async () => {
  const owner = await startEngine("owner");
  await owner.round(0, [fault()]);
  const [leader, follower] = [await startEngine("leader"), await startEngine("follower")];
  const offline = (severity) => [findingOf({ check: "host-offline", severity }), findingOf({ check: "drift" })];
  await leader.fleetRound(300, offline("warning"));
  const acknowledged = { by: "ada", at: new Date().toISOString(), reason: "" };
  await leader.book.change((database, revision) => database.alert.updateMany({ data: { acknowledged, revision } }));
  const { id } = leader.open().find(({ check }) => check === "host-offline");

  await follower.fleetRound(310, [findingOf({ check: "host-offline", subject: "without the lease" })]);
  await leader.fleetRound(890, offline("warning"));
  await leader.fleetRound(900, offline("critical"));
  await follower.book.sync();
  expect(follower.open().sort((a, b) => a.check.localeCompare(b.check))).toMatchObject([
    { id, severity: "critical", acknowledged: null, muted: null },
    { state: "pending", acknowledged, unconfirmed: "the host is offline", muted: { by: "cause", id } },
  ]);
});

test("a fleet judge that fails, or has only just begun, resolves nothing", async () => {
  await (await startEngine()).fleetRound(0, [findingOf({ check: "host-offline" })]);
  const restarted = await startEngine();
  await restarted.fleetRound(100, []);
  expect(await restarted.fleetRound(129, [])).toMatchObject([{ unconfirmed: "the hub has only just taken over" }]);
  await restarted.fleetRound(200, fail);
  expect(await restarted.fleetRound(300, fail)).toMatchObject([{ unconfirmed: "the hub could not make this check" }]);
  await restarted.fleetRound(310, []);
  expect(await restarted.fleetRound(330, [])).toEqual([]);
});

test("a database restored from a backup is given the open alerts again", async () => {
  const engine = await startEngine();
  await engine.round(0, [fault()]);
  await store.prisma.alert.deleteMany();
  await store.prisma.alertRevision.deleteMany();
  await engine.book.sync();
  await engine.round(1, [fault()]);
  expect(await stored()).toHaveLength(1);
});

test("history expires after 400 days, what never fired after one, and what is open never", async () => {
  const engine = await startEngine();
  const [lasting, fired, unfired] = ["lasting", "fired", "unfired"].map((subject) => fault({ subject }));
  await engine.round(0, [lasting, fired]);
  await engine.round(HOLD, [lasting, fired, unfired]);
  await engine.round(100, [lasting]);
  await engine.round(120, [lasting]);
  for (const [days, count] of [
    [0.9, 3],
    [399, 2],
    [401, 1],
  ]) {
    await expireAlerts(store.prisma, START + days * 86_400);
    expect(await stored()).toHaveLength(count);
  }
});
