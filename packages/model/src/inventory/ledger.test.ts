import fc from "fast-check";
import { expect, test } from "vitest";
import { factsSchema } from "../schemas/facts";
import { statusSchema } from "../schemas/status";
import { afterBoot, type Change, diffFacts, emptyLedger, type HostNow } from "./ledger";

type Given = Record<string, unknown>;

function now(host: Given, gpus: Given[] = [], { nvml = "ok", isKnown = true, ...rest }: Given = {}): HostNow {
  return {
    facts: factsSchema.parse({
      host: { hostname: "a", ...host },
      gpus: gpus.map((gpu) => ({ vendor: "nvidia", name: "G", ...gpu })),
      ...rest,
    }),
    status: statusSchema.parse({
      sources: [{ name: "nvml", state: nvml }],
      gpus: gpus.map((gpu) => ({ state: "ok", processes: [], processCount: 0, ...gpu })),
    }),
    isKnown: isKnown === true,
  };
}

const line = ({ kind, gpuId, data }: Change) =>
  kind === "fact-changed" ? `${gpuId ?? "host"} ${data.fact}: ${data.before} > ${data.after}` : `${gpuId} ${kind}`;

/** The changes after the first sighting. The ledger goes through JSON, as it does over a restart. */
function story(first: HostNow, ...later: HostNow[]) {
  let { ledger } = diffFacts(emptyLedger, first);
  return later.flatMap((step) => {
    const diff = diffFacts(JSON.parse(JSON.stringify(ledger)), step);
    ledger = diff.ledger;
    return diff.changes.map(line);
  });
}

test("a first sighting only says which GPUs are there, however late its facts and its driver come", () => {
  const whole = now({ kernel: "6.8", compilers: [] }, [{ id: "g", powerLimitWatts: 700 }]);
  expect(diffFacts(emptyLedger, whole).changes.map(line)).toEqual(["g gpu-seen"]);
  expect(story(now({}, [], { isKnown: false }), now({}, [], { nvml: "failed" }), whole)).toEqual(["g gpu-seen"]);
});

test("the changes are the steps between known values, whatever is unknown in between", () => {
  const step = fc.tuple(
    fc.constantFrom(null, "570", "580"),
    fc.constantFrom(null, 500, 700),
    fc.constantFrom(null, true, false),
  );
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 20 }), (steps) => {
      const [first, ...later] = steps.map(([driverVersion, powerLimitWatts, eccEnabled]) =>
        now({ driverVersion }, [{ id: "g", powerLimitWatts, eccEnabled }]),
      );
      const expected = ["host driverVersion", "g powerLimitWatts", "g eccEnabled"].flatMap((name, place) => {
        const known = steps.map((values) => values[place]).filter((value) => value !== null);
        return known
          .slice(1)
          .flatMap((value, index) => (value === known[index] ? [] : `${name}: ${known[index]} > ${value}`));
      });
      expect(story(first, ...later).sort()).toEqual(expected.sort());
    }),
  );
});

test("a diff in pieces gives what a whole one does, and nothing twice", () => {
  const gpu = fc.record({
    id: fc.constantFrom("a", "b", "c", "d"),
    powerLimitWatts: fc.nat(2),
    vbiosVersion: fc.constantFrom("1", "2"),
    state: fc.constantFrom("ok", "ok", "lost"),
  });
  const host = fc
    .tuple(fc.constantFrom("6.1", "6.8"), fc.uniqueArray(gpu, { selector: ({ id }) => id }))
    .map(([kernel, gpus]) => now({ kernel }, gpus));
  fc.assert(
    fc.property(host, host, fc.integer({ min: 1, max: 3 }), (before, after, room) => {
      const start = afterBoot(diffFacts(emptyLedger, before).ledger);
      const copy = structuredClone(start);
      const pieces = [diffFacts(start, after, room)];
      for (let last = pieces[0]; last.hasMore; pieces.push(last)) last = diffFacts(last.ledger, after, room);
      const whole = diffFacts(start, after);
      expect(pieces.every(({ changes }) => changes.length <= room)).toBe(true);
      expect(pieces.flatMap(({ changes }) => changes)).toEqual(whole.changes);
      expect(pieces.at(-1)?.ledger).toEqual(whole.ledger);
      expect(diffFacts(whole.ledger, after).changes).toEqual([]);
      expect(start).toEqual(copy);
    }),
  );
});

test("a GPU is gone once a working driver no longer lists it, and not while it is lost", () => {
  const [a, b, lost] = [{ id: "a" }, { id: "b" }, { id: "a", state: "lost" }];
  const unsure = [
    now({}, [], { nvml: "hung" }),
    now({}, [], { isKnown: false }),
    now({}, [lost]),
    now({}, [{ ...a, processCount: null }]),
  ];
  expect(story(now({}, [a]), ...unsure)).toEqual([]);
  expect(story(now({}, [a]), ...unsure, now({}, [b]))).toEqual(["b gpu-added", "a gpu-removed"]);
  expect(story(now({}, [a]), ...unsure, now({}, [a]))).toEqual(["a gpu-seen"]);
});

test("a GPU known by its place is the one that gives its UUID there", () => {
  const at = (id: string, powerLimitWatts: number | null) =>
    now({}, [{ id, pciAddress: "0000:01:00.0", powerLimitWatts }]);
  expect(story(at("at-1", null), at("GPU-1", 80), at("at-1", null), at("GPU-1", 60))).toEqual([
    "GPU-1 gpu-seen",
    "GPU-1 powerLimitWatts: 80 > 60",
  ]);
  expect(story(at("GPU-1", 80), at("at-1", null), at("GPU-2", 60))).toEqual(["GPU-2 gpu-added", "GPU-1 gpu-removed"]);
});

test("the order of a list, a kernel's few megabytes and binaries are no change", () => {
  const kernels = (...versions: string[]) => ({ installedKernels: versions.map((version) => ({ version })) });
  expect(
    story(
      now({ ...kernels("6.9", "6.11"), memoryTotalBytes: 1000 }),
      now({ ...kernels("6.11", "6.9"), memoryTotalBytes: 998 }, [], { binaries: { files: [] } }),
      now({ ...kernels("6.11"), memoryTotalBytes: 875 }),
    ),
  ).toEqual(["host installedKernels: 6.11; 6.9 > 6.11", "host hostMemoryBytes: 1000 > 875"]);
});

test("an OpenCL platform that hangs has not lost its devices, and hides no other's", () => {
  const platform = (name: string, state: string, ...names: string[]) => ({
    name,
    state,
    devices: names.map((device) => ({ name: device, type: "gpu", vectorWidths: {} })),
  });
  const opencl = (...platforms: Given[]) => now({}, [], { opencl: { platforms, loaders: [] } });
  expect(
    story(
      opencl(platform("A", "ok", "x"), platform("B", "ok", "y")),
      opencl(platform("A", "hung"), platform("B", "ok")),
      opencl(platform("A", "ok", "x")),
    ),
  ).toEqual(["host openclDevices: y > none", "host openclPlatforms: B; A > A"]);
});
