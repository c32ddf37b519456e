import { afterAll, expect, test } from "vitest";
import { pciTree, plant } from "../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { until } from "../../../tests/support/wait";
import type { GpuCollector } from "./collector";
import { hardwareIds } from "./hardware";
import { identityFacts } from "./nvidia/records";
import { Observer } from "./observer";
import { pciGpus } from "./pci";
import { defaultRhythm } from "./timing";

afterAll(cleanUp);

const observerOf = (root: string, ...collectors: GpuCollector[]) =>
  new Observer({ root, rhythm: defaultRhythm, now: () => 0, collectors, surveys: [] });

test("the host is read from under the root", async () => {
  const root = plant(scratchFolder(), {
    "proc/stat": "cpu  100 0 100 700 100 0 0 0 50 0\ncpu0 1 1 1 1\n",
    "proc/meminfo": "MemTotal:  8388608 kB\nMemFree: 1 kB\nMemAvailable:  6291456 kB\n",
    "proc/loadavg": "1.25 0.50 0.25 1/100 7\n",
    "proc/cpuinfo": "processor\t: 0\nmodel name\t: Made-up CPU\n\nprocessor\t: 1\nmodel name\t: Made-up CPU\n",
    "proc/sys/kernel/hostname": "node7\n",
    "proc/sys/kernel/osrelease": "6.1.0\n",
    "etc/os-release": 'NAME=Linux\nPRETTY_NAME="Some Linux 9"\n',
  });
  const observer = observerOf(root);
  const { facts, sample } = await observer.observe();
  expect(facts.host).toMatchObject({ hostname: "node7", os: "Some Linux 9", kernel: "6.1.0" });
  expect(facts.host).toMatchObject({ cpuModel: "Made-up CPU", cpuCount: 2, memoryTotalBytes: 2 ** 33 });
  expect(sample.host).toEqual({ cpuPercent: null, hostMemoryUsedBytes: 2 ** 31, loadAverage: 1.25 });

  plant(root, { "proc/stat": "cpu  150 0 125 900 125 0 0 0 90 0\n" });
  expect((await observer.observe()).sample.host.cpuPercent).toBe(25);
  expect((await observer.observe()).sample.host.cpuPercent).toBeNull();
});

test("the real /proc is read afresh each time", async () => {
  const observer = observerOf("/");
  await observer.observe();
  const cpu = async () => (await observer.observe()).sample.host.cpuPercent;
  expect(await until("the CPU counters to move", cpu)).toBeLessThanOrEqual(100);
  observer.close();
});

test.for(["", "garbage\0"])("files that are missing or hold %j give unknowns", async (text) => {
  const tree = text ? { "proc/stat": text, "proc/meminfo": text, "proc/loadavg": text, "proc/cpuinfo": text } : {};
  const observer = observerOf(plant(scratchFolder(), tree));
  await observer.observe();
  const { facts, sample } = await observer.observe();
  expect(sample.host).toEqual({ cpuPercent: null, hostMemoryUsedBytes: null, loadAverage: null });
  expect(facts.host).toMatchObject({ os: null, kernel: null, cpuModel: null, cpuCount: null, memoryTotalBytes: null });
});

test("a collector that throws or never answers costs only its own GPUs' readings", async () => {
  const collector = (name: string, fault?: () => Promise<never>): GpuCollector => {
    const facts = identityFacts({ uuid: name }, null, "");
    const gpus = [{ facts, state: "ok" as const, readings: { powerWatts: 5 }, tenants: null, migInstances: [] }];
    let calls = 0;
    const collection = { source: { state: "ok" as const, detail: null }, gpus, hostFacts: {} };
    return { name, collect: async () => (calls++ > 0 && fault ? fault() : collection) };
  };
  const observer = observerOf(
    scratchFolder(),
    collector("throws", () => Promise.reject(new Error("a bug"))),
    collector("stalls", () => new Promise(() => {})),
    collector("works"),
  );
  await observer.observe();
  const { status, sample } = await observer.observe();
  expect(status.sources).toMatchObject([
    { state: "failed", detail: expect.stringContaining("a bug") },
    { state: "hung" },
    { state: "ok" },
  ]);
  expect(status.gpus.map(({ state }) => state)).toEqual(["lost", "hung", "ok"]);
  expect(sample.gpus).toMatchObject([null, null, { powerWatts: 5 }]);
});

test("sysfs values may be padded, missing or Unknown", () => {
  const root = plant(scratchFolder(), {
    ...pciTree("0000:01:00.0", { vendor: "0x10de\n\0\0\0", device: "Unknown\n" }),
    ...pciTree("0000:01:00.1", { class: "0x040300\n" }),
    "sys/bus/pci/devices/0000:02:00.0/class": "0x030000\n",
    "sys/bus/pci/devices/0000:03:00.0/vendor": "0x10de\n",
  });
  expect(pciGpus(root, "0x10de").map(({ address }) => address)).toEqual(["0000:01:00.0", "0000:03:00.0"]);
});

test("hardware ids come only from what is this machine's own", () => {
  const card = (name: string, type: string, address: string) => ({
    [`sys/class/net/${name}/device`]: "-> ../pci",
    [`sys/class/net/${name}/addr_assign_type`]: `${type}\n`,
    [`sys/class/net/${name}/address`]: `${address}\n`,
  });
  const root = plant(scratchFolder(), {
    "sys/class/dmi/id/product_uuid": "03000200-0400-0500-0006-000700080009\n",
    ...card("random", "1", "aa:00:00:00:00:01"),
    ...card("blank", "0", "00:00:00:00:00:00"),
  });
  const gpus = [identityFacts({}, 0, "key")];
  expect(hardwareIds(root, { gpus })).toEqual([]);

  plant(root, { "sys/class/dmi/id/product_uuid": "4c4c4544-0042\n", ...card("eth0", "0", "3c:00:00:00:00:01") });
  const ids = hardwareIds(root, { gpus: [...gpus, identityFacts({ uuid: "GPU-1" }, 1, "key")] });
  expect(ids).toEqual(Array(3).fill(expect.stringMatching(/^[\da-f]{32}$/)));
});
