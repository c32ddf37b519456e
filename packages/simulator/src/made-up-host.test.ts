import { factsSchema, gpuMetrics, hostMetrics, statusSchema, validReading } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mixedFleet, uniformFleet } from "./fleet";
import { MadeUpHost } from "./made-up-host";

const NOW = 1_800_000_000;
const plans = [...mixedFleet(14), ...uniformFleet(1, 128), ...uniformFleet(1, 0)];

test("every host is one that a hub accepts, at any second, and the seed alone decides its values", () => {
  const seconds = fc.integer({ min: NOW - 86_400, max: NOW + 86_400 });
  fc.assert(
    fc.property(fc.constantFrom(...plans), fc.nat(), seconds, (plan, seed, second) => {
      const observation = new MadeUpHost(plan, seed, NOW).observe(second);
      const { facts, status, sample } = observation;
      expect(factsSchema.parse(facts)).toEqual(facts);
      expect(statusSchema.parse(status)).toEqual(status);
      const readings = [
        ...hostMetrics.map((metric) => [metric, sample.host[metric.name]] as const),
        ...sample.gpus.flatMap((gpu) => gpuMetrics.map((metric) => [metric, gpu?.[metric.name] ?? null] as const)),
      ];
      expect(readings.filter(([metric, value]) => validReading(metric, value) !== value)).toEqual([]);
      expect(new MadeUpHost(plan, seed, NOW).observe(second)).toEqual(observation);
      expect(new MadeUpHost(plan, seed + 1, NOW).facts).toEqual(new MadeUpHost(plan, seed, NOW).facts);
    }),
    { numRuns: 100 },
  );
});

test("a GPU reports only what its kind does", () => {
  const firstGpu = (name: string) =>
    new MadeUpHost(plans.find((plan) => plan.name === name) ?? expect.unreachable(), 1, NOW).sampleAt(NOW).gpus[0];
  const known = expect.any(Number);
  expect(firstGpu("h200-01")).toMatchObject({ utilizationPercent: known, smActivePercent: known, fanPercent: null });
  expect(firstGpu("a100-01")).toMatchObject({ utilizationPercent: null, memoryUsedBytes: known });
  expect(firstGpu("workstation-01")).toMatchObject({ smActivePercent: null, fanPercent: known });
  expect(firstGpu("gb10-01")).toMatchObject({ pcieRxBytesPerSecond: null });
});

test("the mixed fleet shows each kind of fact, and a plain host leaves out what is large", () => {
  const hosts = mixedFleet(14).map((plan) => new MadeUpHost(plan, 1, NOW));
  const gpus = hosts.flatMap(({ facts }) => facts.gpus);
  expect(new Set(gpus.map(({ vendor }) => vendor))).toEqual(new Set(["nvidia", "amd", "intel"]));
  expect(gpus.find(({ name }) => name.includes("750 Ti"))).toMatchObject({ smCount: 5, coresPerSm: 128, cores: 640 });
  expect(hosts[0]?.facts.binaries?.files.map(({ starts }) => starts[0]?.outcome)).toEqual(["native", "jit", "fails"]);
  const statuses = hosts.flatMap((host) => host.observe(NOW).status.gpus);
  expect(statuses.filter(({ pcieLink }) => pcieLink?.width === 4)).toHaveLength(1);
  const processes = statuses.flatMap((status) => status.processes);
  expect(["slurmJobId", "pod", "container"].filter((key) => !processes.some((process) => process[key]))).toEqual([]);
  const plain = new MadeUpHost(uniformFleet(1, 8)[0] ?? expect.unreachable(), 1, NOW);
  expect([plain.facts.opencl, plain.facts.binaries, plain.past()]).toEqual([null, null, []]);
});

test("two hosts have a binary that does not start natively, and a library lists the jobs that run now", () => {
  const hosts = mixedFleet(18).map((plan) => new MadeUpHost(plan, 1, NOW));
  const troubled = hosts.filter(({ facts }) =>
    facts.binaries?.files.some(({ starts }) => starts.some(({ outcome }) => outcome !== "native")),
  );
  expect(troubled.map(({ plan }) => plan.name)).toEqual(["h200-01", "desktop-01"]);
  for (const second of [NOW, NOW + 3600]) {
    const { facts, status } = hosts[0].observe(second);
    const pids = status.gpus.flatMap(({ processes }) => processes.map(({ pid }) => pid));
    expect(pids).toHaveLength(8);
    expect(facts.binaries?.files.map((file) => file.pids)).toEqual([pids, pids, []]);
  }
});

test("jobs start and end, training dips for checkpoints, and the status changes seldom", () => {
  const host = new MadeUpHost(plans[0] ?? expect.unreachable(), 1, NOW);
  const day = Array.from({ length: 7200 }, (_, second) => host.observe(NOW + second));
  const statuses = [...new Set(day.map(({ status }) => status))];
  expect(statuses.length).toSatisfy((count) => count >= 4 && count <= 150);
  expect(new Set(statuses.map(({ gpus }) => gpus[0]?.processCount))).toEqual(new Set([0, 1]));
  const running = day.filter(({ status }) => status.gpus[0]?.processCount === 1);
  const dips = running.filter(({ sample }) => (sample.gpus[0]?.utilizationPercent ?? 100) < 10);
  expect(dips.length / running.length).toSatisfy((share) => share > 0.01 && share < 0.1);
});

test("names are distinct in a fleet of any size, which has one offline host and one lost GPU", () => {
  const fleet = mixedFleet(500);
  expect(new Set(fleet.map(({ name }) => name)).size).toBe(500);
  expect(fleet.flatMap(({ fault }) => fault ?? [])).toEqual(["lost-gpu", "offline"]);
});
