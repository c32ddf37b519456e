import { CELLS_PER_TICK } from "@warpwatch/model";
import { expect, test } from "vitest";
import { applyUpdate } from "../live/state";
import { filterHosts, groupHosts, parseFleetQuery, sortHosts } from "./filter";
import { layOut, neighbour, squareAt } from "./heat-layout";
import { changedSquares, shadeOf } from "./heat-paint";
import { viewsOf } from "./model";
import { totalsOf } from "./totals";

const NOW = 1000;

const usualVerdict = (load) => (load === null ? "unknown" : load === 0 ? "free" : load < 45 ? "starved" : "busy");
const cellOf = ({ load = null, mebibytes = 0, verdict = usualVerdict(load) }) => [
  load,
  mebibytes,
  100,
  40,
  verdict,
  null,
];

function host(name, gpus, { age = 1, ...outline } = {}) {
  const gpuOutlines = gpus.map(({ load: _load, mebibytes: _mebibytes, ...gpu }, index) => ({
    ...{ id: `GPU-${name}-a100${index}`, index, name: "NVIDIA H200", state: "ok", users: [], processCount: 0 },
    ...{ memoryTotalBytes: 1000 * 2 ** 20, ...gpu },
  }));
  return {
    outline: { id: name, name, state: "online", labels: {}, troubles: [], gpus: gpuOutlines, ...outline },
    cells: [name, NOW - age, 5, gpus.map(cellOf)],
  };
}

test.each([
  ["busy", { load: 0, verdict: "starved" }],
  ["free", { load: 20, processCount: 3, verdict: "free" }],
  ["held", { load: 0, verdict: "held" }],
  ["unknown", { load: 0, verdict: "unknown" }],
  ["unknown", { load: 0, state: "asleep" }],
  ["fault", { load: 0, state: "hung" }],
])("a GPU is %s with %j", (use, gpu) => {
  expect(viewsOf([host("a", [gpu])], NOW)[0].gpus[0].use).toBe(use);
});

const fleet = viewsOf(
  [
    host("node10", [{ load: 90, mebibytes: 600, users: ["vision"] }, { load: 0, name: "NVIDIA A100" }, {}], {
      labels: { rack: "a" },
    }),
    host(
      "node2",
      [
        { load: 30, users: ["vision", "speech"] },
        { load: 99, state: "lost" },
      ],
      { labels: { rack: "b" } },
    ),
    host("offline", [{ load: 0 }, { load: 100, users: ["gone"] }], { state: "offline" }),
    host("silent", [{ load: 0 }], { age: 60 }),
    host("broken", [], { troubles: [{ name: "nvml", state: "failed" }] }),
    host("plain", [], { troubles: [{ name: "nvml", state: "absent" }] }),
  ],
  NOW,
);

const found = (query) =>
  filterHosts(fleet, parseFleetQuery(query)).map(({ name, gpus }) => `${name}:${gpus.map(({ index }) => index)}`);

test("totals leave out what is old, lost or not reported", () => {
  expect(totalsOf(fleet)).toMatchObject({
    hostsByProblem: { critical: 1, warning: 1, offline: 2 },
    byUse: { busy: 2, held: 0, free: 1, unknown: 1, fault: 1, stale: 3 },
    utilizationPercent: 40,
    powerWatts: 400,
    freeByModel: [["NVIDIA A100", 1]],
    byUser: [
      ["vision", 2],
      ["speech", 1],
    ],
  });
  expect(totalsOf(fleet.slice(2))).toMatchObject({ utilizationPercent: null, powerWatts: null, memoryUsedBytes: null });
});

const [info, warning, critical] = ["info", "warning", "critical"].map((severity) => ({ severity, count: 1 }));
const failing = [{ name: "nvml", state: "failed" }];
const busy = { load: 90 };

test.each([
  [null, ["busy"], [{ ...busy, alerts: info }], { alerts: info }],
  ["warning", ["warning", "busy"], [{ ...busy, alerts: warning }, busy], { alerts: warning, troubles: failing }],
  ["warning", ["warning", "warning"], [busy, busy], { alerts: warning }],
  ["critical", ["fault", "busy"], [{ state: "lost", alerts: critical }, busy], { alerts: critical, troubles: failing }],
  ["offline", ["stale"], [busy], { alerts: critical, state: "offline" }],
  [null, ["maintenance"], [{ state: "lost" }], { maintenance: true, state: "offline" }],
])("a host is counted once, as %s, and its squares are %j", (problem, shades, gpus, outline) => {
  const [view] = viewsOf([host("a", gpus, outline)], NOW);
  const counted = Object.entries(totalsOf([view]).hostsByProblem).filter(([, count]) => count > 0);
  expect(counted).toEqual(problem ? [[problem, 1]] : []);
  expect(filterHosts([view], parseFleetQuery(`state=${problem ?? "problem"}`))).toHaveLength(counted.length);
  expect(view.gpus.map((gpu) => shadeOf({ host: view, gpu }))).toEqual(shades);
});

test("a host that waits for its turn in a large fleet is not silent", () => {
  const large = Array.from({ length: (20 * CELLS_PER_TICK) / 100 }, () => host("a", Array(100).fill({}), { age: 21 }));
  expect(totalsOf(viewsOf(large, NOW)).hostsByProblem.offline).toBe(0);
});

test.each([
  ["state=free", ["node10:1"]],
  ["state=starved", ["node2:0"]],
  ["state=busy", ["node10:0"]],
  ["state=working", ["node10:0", "node2:0"]],
  ["state=problem", ["node2:0,1", "offline:0,1", "silent:0", "broken:"]],
  ["q=VISION+rack%3Db", ["node2:0"]],
  ["q=a100", ["node10:1"]],
  ["q=gpu-node2-a1001", ["node2:1"]],
  ["label=rack%3Da&user=vision", ["node10:0"]],
  ["q=plain&state=constructor&sort=toString", ["plain:"]],
])("%s finds %j", (query, expected) => {
  expect(found(query)).toEqual(expected);
});

test("hosts sort by number within a name, and an unknown load comes last", () => {
  const names = (sort) => sortHosts(fleet, sort).map(({ name }) => name);
  expect(names("name").slice(1, 3)).toEqual(["node2", "node10"]);
  expect(names("load").slice(0, 3)).toEqual(["node10", "node2", "broken"]);
});

test("grouping by model splits a mixed host, and hosts without the label come last", () => {
  const sizes = (group) => groupHosts(fleet, group).map(({ name, hosts }) => `${name} ${totalsOf(hosts).gpus}`);
  expect(sizes("model")).toEqual(["A100 1", "H200 7", "No GPUs 0"]);
  expect(sizes("label:rack")).toEqual(["rack=a 3", "rack=b 2", "Without rack 3"]);
});

test("the heat map keeps a host on one line, and pointer and keys find its squares", () => {
  const layout = layOut(fleet.slice(0, 2), 55, 12);
  expect(layout.squares.map(({ x, y }) => `${x},${y}`)).toEqual(["0,0", "12,0", "24,0", "0,16", "12,16"]);
  expect([squareAt(layout, 13, 20), squareAt(layout, 40, 2)]).toEqual([4, -1]);
  expect(["ArrowDown", "ArrowUp", "ArrowLeft", "a"].map((key) => neighbour(layout, 2, key))).toEqual([4, 2, 1, null]);
});

test("the heat map repaints the squares that changed, and all of them when any has moved", () => {
  const palette = () => "";
  const painting = (hosts, now = NOW) => ({
    layout: layOut(viewsOf(hosts, now), 99, 12),
    palette,
    width: 99,
    pixelRatio: 1,
  });
  const [a, b] = [host("a", [{ load: 50 }]), host("b", [{ load: 50 }, { load: 60 }])];
  const changed = (after) => changedSquares(painting([a, b]), after)?.map(({ host, gpu }) => host.name + gpu.index);
  expect(changed(painting([a, b]))).toEqual([]);
  expect(changed(painting([a, host("b", [{ load: 50 }, { load: 70 }])]))).toEqual(["b1"]);
  expect(changed(painting([a, b], NOW + 60))).toEqual(["a0", "b0", "b1"]);
  expect(changed(painting([b, a]))).toBeUndefined();
  expect(changed({ ...painting([a, b]), palette: () => "" })).toBeUndefined();
});

test("an update never leaves one GPU's values on another, or a removed host in the fleet", () => {
  const [a, b] = [host("a", [{ load: 1 }, { load: 2 }]), host("b", [])];
  const none = { now: 0, fleet: null, details: new Map(), samples: [] };
  const whole = applyUpdate(none, { now: 0, wholeFleet: true, outlines: [a.outline, b.outline], cells: [a.cells] });
  expect(applyUpdate(whole, { now: 0, outlines: [{ ...a.outline, name: "c" }] }).fleet.get("a").cells).toBe(a.cells);
  const shrunk = { ...a.outline, gpus: a.outline.gpus.slice(1) };
  expect([...applyUpdate(whole, { now: 0, outlines: [shrunk], removedHostIds: ["b"] }).fleet.values()]).toEqual([
    { outline: shrunk, cells: null },
  ]);
});
