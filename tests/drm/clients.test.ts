import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import type { Tree } from "../driver/tree";
import { AMD, ARC, amdCard, card, fdinfo, holder, INTEGRATED, i915Card, infoFiles, xeCard } from "./cards";
import { closeAll, watchTree } from "./rig";

afterAll(closeAll);

/** So long that the time which a search really takes does not show. */
const SPAN = 10_000;
const busyFor = (percent: number) => `${SPAN * percent * 1e7} ns`;

/** The card's view once its clients have been read before and after the changes. */
async function across(tree: Tree, changes: Tree) {
  const host = watchTree(tree);
  const first = await host.when(({ gpu }) => gpu?.metrics && gpu.processCount !== null, 0.01);
  await host.step(SPAN, changes);
  const { gpu } = await host.when(({ gpu }) => gpu.metrics && !host.observer.isStuck(), 0.01);
  return { host, first: first.gpu, gpu };
}

test("a client with several descriptors and processes counts once, and not to systemd", async () => {
  const info = (render: string) => fdinfo(ARC, 5, { "engine-render": render, "resident-local0": "64 MiB" });
  const [before, after] = [info("0 ns"), info(busyFor(30))];
  const { first, gpu } = await across(
    {
      ...i915Card(),
      ...holder(1, "systemd", [before]),
      ...holder(400, "systemd-logind", [before]),
      ...holder(900, "Xorg", [before, before]),
      ...holder(950, "forked", [before]),
    },
    { ...infoFiles(1, after), ...infoFiles(400, after), ...infoFiles(900, after, after), ...infoFiles(950, after) },
  );
  expect(first).toMatchObject({ metrics: { utilizationPercent: null }, processes: [{ utilizationPercent: null }] });
  expect(gpu.processes).toMatchObject([{ pid: 900, type: "graphics", memoryBytes: 2 ** 26, utilizationPercent: 30 }]);
  expect(gpu).toMatchObject({ processesHidden: null, metrics: { utilizationPercent: 30, memoryUsedBytes: 2 ** 26 } });
});

test("a client that only systemd holds is nobody's, but a program cannot hide behind that name", async () => {
  const tree = { ...holder(1, "systemd", [fdinfo(ARC, 1)]), ...holder(7, "systemd", [fdinfo(ARC, 2)]) };
  expect((await across({ ...i915Card(), ...tree }, {})).gpu.processes).toMatchObject([{ pid: 7 }]);
});

test("nanoseconds are summed by engine and divided by its capacity", async () => {
  const info = (id: number, render: number, video: number) =>
    fdinfo(ARC, id, { "engine-render": busyFor(render), "engine-video": busyFor(video), "engine-capacity-video": 2 });
  const { gpu } = await across(
    { ...i915Card(), ...holder(7, "game", [info(1, 0, 0)]), ...holder(8, "ffmpeg", [info(2, 0, 0), info(3, 0, 0)]) },
    { ...infoFiles(7, info(1, 50, 0)), ...infoFiles(8, info(2, 10, 60), info(3, 10, 20)) },
  );
  expect(gpu.processes?.map(({ utilizationPercent }) => utilizationPercent)).toEqual([50, 40]);
  expect(gpu.metrics).toMatchObject({ utilizationPercent: 70, decoderPercent: 40, memoryUsedBytes: null });
});

test("xe's cycles are measured against the GPU's clock, and its bare numbers are bytes", async () => {
  const info = (busy: number, clock: number) =>
    fdinfo(ARC, 1, { "cycles-ccs": busy, "total-cycles-ccs": clock, "resident-vram0": 4096, "resident-gtt": "1 MiB" });
  const { host, gpu } = await across(
    { ...xeCard(), ...holder(7, "llama", [info(50, 1000)]) },
    infoFiles(7, info(800, 2000)),
  );
  expect(gpu.processes).toMatchObject([{ type: "compute", memoryBytes: 4096, utilizationPercent: 75 }]);
  // A clock that stands still measures nothing.
  await host.when(({ gpu }) => gpu.metrics?.utilizationPercent === null, 3);
});

test("on AMD, clients go to the card that their address names, and ROCm's uncounted work is not called idle", async () => {
  const game = (figures = {}) => fdinfo(AMD, 1, { "memory-vram": "2048 KiB", "memory-gtt": "8 KiB", ...figures });
  const { gpu } = await across(
    {
      ...amdCard(),
      ...holder(7, "game", [game()], "renderD200"),
      ...holder(8, "python", [fdinfo(AMD, 2, { "memory-vram": "1024 KiB" })]),
      "proc/8/fd/9": "-> /dev/kfd",
      ...holder(9, "elsewhere", [fdinfo("0000:44:00.0", 3)]),
    },
    infoFiles(7, game({ "engine-gfx": busyFor(25), "engine-enc": busyFor(10) })),
  );
  expect(gpu.processes).toMatchObject([
    { pid: 7, type: "graphics", memoryBytes: 2 ** 21, utilizationPercent: 25 },
    { pid: 8, type: "compute", memoryBytes: 2 ** 20, utilizationPercent: null },
  ]);
  expect(gpu.metrics).toMatchObject({ utilizationPercent: 40, encoderPercent: 10, decoderPercent: 0 });
});

test("a client that goes idle reads 0, and on an integrated GPU all of its memory counts", async () => {
  const memory = { "resident-system0": "3 MiB", "resident-stolen-system0": "1 MiB" };
  const info = (percent: number) => fdinfo(INTEGRATED, 1, { "engine-render": busyFor(percent), ...memory });
  const { host, gpu } = await across(
    { ...i915Card(0, INTEGRATED), ...holder(7, "game", [info(0)]) },
    infoFiles(7, info(3)),
  );
  expect(gpu.processes).toMatchObject([{ memoryBytes: 2 ** 22, utilizationPercent: 3 }]);
  await host.when(({ gpu }) => gpu.metrics?.utilizationPercent === 0 && gpu.processes?.[0].utilizationPercent === 0, 3);
});

test.for(["radeon", "i915"])("%s without usage stats lists its processes, with no figures", async (driver) => {
  const { gpu } = await across({ ...card(0, driver, AMD, "1002:F001"), ...holder(7, "Xorg", ["pos:\t0\n"]) }, {});
  expect(gpu.processes).toMatchObject([{ pid: 7, memoryBytes: null, utilizationPercent: null }]);
  expect(gpu.metrics).toMatchObject({ utilizationPercent: null, memoryUsedBytes: null, decoderPercent: null });
});

test.for([
  ["hidepid", { "proc/self/mounts": "proc /proc proc rw,hidepid=invisible 0 0\n" }, /hidepid.*CAP_SYS_PTRACE/],
  ["a container", { "proc/self/ns/pid": "-> pid:[4026532501]" }, /container.*--pid=host/],
] as const)("when %s hides processes, the sum of the rest is not the card's load", async ([, tree, reason]) => {
  const info = (percent: number) => fdinfo(ARC, 1, { "engine-render": busyFor(percent), "resident-local0": 1 });
  const { host, gpu } = await across(
    { ...i915Card(), ...tree, ...holder(7, "game", [info(0)]) },
    infoFiles(7, info(20)),
  );
  expect(gpu.processesHidden).toMatch(reason);
  expect(gpu.processes).toMatchObject([{ utilizationPercent: 20 }]);
  expect(gpu.metrics).toMatchObject({ utilizationPercent: null, memoryUsedBytes: null });
  await host.when(({ gpu }) => gpu.processes?.[0].command === "game");
});

test("processes are found when they start, or open the card much later, and go when they close it or end", async () => {
  const crowd = Array.from({ length: 200 }, (_, number) => ({ [`proc/${100 + number}/fd/0`]: "-> /dev/null" }));
  const host = watchTree(Object.assign(i915Card(), ...crowd));
  const listing = (pids: string) =>
    host.when(
      ({ gpu }) => gpu?.metrics && gpu.processCount !== null && gpu.processes?.map(({ pid }) => pid).join() === pids,
      3,
    );
  expect((await listing("")).gpu.metrics?.utilizationPercent).toBe(0);
  await host.step(3, holder(5000, "new", [fdinfo(ARC, 1)]));
  await listing("5000");
  await host.step(3, { "proc/150/fd/3": "-> /srv/chroot/dev/dri/renderD129", ...infoFiles(150, fdinfo(ARC, 2)) });
  await listing("150,5000");
  rmSync(join(host.root, "proc/150/fd/3"));
  rmSync(join(host.root, "proc/5000"), { recursive: true });
  await listing("");
});
