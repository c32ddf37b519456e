import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Facts, gpuMetrics, limits, toRow, type Upload, type UploadAnswer } from "@warpwatch/model";
import { Server } from "socket.io";
import { describe, expect, onTestFinished, test } from "vitest";
import { valuesIn } from "../../../tests/support/spool";
import { until } from "../../../tests/support/wait";
import { Notices } from "../notices";
import { Spool } from "../spool";
import { parseHubUrl } from "./hub-address";
import { Link } from "./link";

const START = 1_800_000_000;
const stored: UploadAnswer = { ok: true, refused: [] };

/** A link with a backlog, and a hub whose answers the test writes. tests/faults has the real hub. */
async function linkWith(
  backlogSeconds: number,
  answerTo: (upload: Upload, count: number) => UploadAnswer | null,
  welcome = {},
) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const io = new Server(server, { path: "/behind/proxy/socket.io" });
  const heard = { uploads: [] as Upload[], others: [] as string[], log: [] as string[] };
  io.of("/agent").on("connection", (socket) => {
    socket.emit("welcome", { protocol: 1, capabilities: [], hostId: "host", storedThrough: null, ...welcome });
    socket.on("clock", (answer) => answer((START + backlogSeconds) * 1000));
    socket.onAny((event) => ["facts", "status", "frame"].includes(event) && heard.others.push(event));
    socket.on("upload", (upload, answer) => {
      const given = answerTo(upload, heard.uploads.push(upload));
      if (given) answer(given);
      else socket.disconnect(true);
    });
  });
  const notices = new Notices((line) => heard.log.push(line));
  const spool = new Spool({ folder: null, phase: 0, notices });
  const momentAt = (second: number) => ({ bootId: "boot", bootSeconds: second + 17, wallSeconds: 0 });
  for (let second = 0; second < backlogSeconds; second++) {
    const stamp = spool.timeline.take(momentAt(second)) ?? expect.unreachable();
    const row = toRow(gpuMetrics, { smClockMhz: second });
    spool.record({ stamp, host: [], gpus: Array.from({ length: 16 }, (_, id) => [`GPU-${id}`, row]), events: [] });
    spool.seal("finished");
  }
  const link = new Link({
    hub: { url: parseHubUrl(`http://127.0.0.1:${(server.address() as AddressInfo).port}/behind/proxy/`), ca: null },
    spool,
    notices,
    now: () => momentAt(backlogSeconds),
    credentials: () => ({
      secret: "s",
      enrolmentToken: null,
      name: "n",
      labels: {},
      hardware: [],
      bootId: "boot",
      simulated: false,
    }),
  });
  const running = link.run();
  onTestFinished(async () => {
    link.stop();
    await Promise.all([running, io.close()]);
  });
  await until("the link to be up", () => link.isUp);
  return { link, spool, momentAt, ...heard };
}

const secondsIn = (uploads: Upload[]) => valuesIn(uploads, "GPU-0", "smClockMhz");
const everySecond = (count: number) => Array.from({ length: count }, (_, second) => [START + second, second]);

describe("Link", () => {
  test("sends the open minute first, then the backlog in order, in pieces that the hub takes", async () => {
    const { link, uploads } = await linkWith(7200, () => stored);
    await link.upload();
    const [first, ...backlog] = uploads;
    expect(first?.through).toBeNull();
    expect(secondsIn(uploads.slice(0, 1))).toEqual(everySecond(7200).slice(-17));
    expect(secondsIn(backlog)).toEqual(everySecond(7200));
    expect(backlog.length).toBeGreaterThan(3);
    expect(Math.max(...backlog.map(({ blocks }) => blocks.length))).toBeLessThanOrEqual(limits.blocksPerUpload);
  });

  test("sends usage ahead of its minute without cutting that, and again with it", async () => {
    const { link, spool, momentAt, uploads } = await linkWith(0, () => stored);
    await link.upload();
    const usage = { kind: "usage", gpuId: "GPU-0", data: {} };
    for (const [second, events] of [[], [usage, { ...usage, kind: "other" }], []].entries()) {
      const gpus = [["GPU-0", toRow(gpuMetrics, { smClockMhz: second })]];
      spool.record({ stamp: spool.timeline.take(momentAt(second + 1)), host: [], gpus, events });
      if (events.length > 0) link.hurryUsage();
      await link.upload();
    }
    await link.flush();
    expect(uploads).toMatchObject([
      { through: null, blocks: [], events: [usage] },
      { blocks: [{ gpuId: "GPU-0" }], events: [uploads[0].events[0], { kind: "other" }] },
    ]);
    expect(secondsIn(uploads).map(([, value]) => value)).toEqual([0, 1, 2]);
  });

  test("keeps its backlog for as long as the hub asks, unless it is flushed", async () => {
    const patient = await linkWith(90, () => stored, { uploadAfterSeconds: 3600 });
    const brief = await linkWith(90, () => stored, { uploadAfterSeconds: 0.3 });
    await until("the brief wait to end", () => brief.uploads.length > 0);
    expect(patient.uploads).toEqual([]);
    await patient.link.flush();
    await patient.link.upload();
    expect(secondsIn(patient.uploads)).toEqual(everySecond(90));
  });

  test("repeats an upload unchanged while the hub cannot store it, or hangs up on it", async () => {
    const busy = { ok: false, retry: true, error: "the database is down" } as const;
    const { uploads, log } = await linkWith(90, (_, count) => [busy, null, stored][count - 1] ?? null);
    await until("the third attempt", () => uploads.length === 3);
    expect(uploads).toEqual([uploads[0], uploads[0], uploads[0]]);
    expect(secondsIn(uploads.slice(2))).toEqual(everySecond(90));
    expect(log).toContain("The hub cannot store samples now, so they wait: the database is down");
  });

  test("moves on from what the hub refuses for good, and says so once", async () => {
    const { link, uploads, log } = await linkWith(7200, () => ({ ok: false, retry: false, error: "too \u001b[2Jold" }));
    await link.upload();
    expect(secondsIn(uploads.slice(1))).toEqual(everySecond(7200));
    expect(log.slice(1)).toEqual(["The hub refused some samples for good: too \ufffd[2Jold"]);
  });

  test("loses no frame to the facts or status that change with it, and sends those only on change", async () => {
    const { link, others } = await linkWith(0, () => stored);
    const facts = { gpus: [] } as unknown as Facts;
    const status = { sources: [], gpus: [] };
    const changes = [
      [{ facts, status }, ["facts", "frame", "status"]],
      [{ facts, status }, ["frame"]],
      [{ facts, status: { ...status } }, ["frame", "status"]],
    ] as const;
    for (const [description, messages] of changes) {
      link.publish(description, START, [], []);
      await until(`${messages}`, () => others.length >= messages.length);
      expect(others.splice(0)).toEqual(messages);
    }
  });
});
