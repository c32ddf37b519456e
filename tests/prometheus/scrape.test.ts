import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { plant } from "../driver/tree";
import { h200, h200Second, h200Trace, machineWith, standIn } from "../stand-in";
import { nowSecond, startTestHub, type TestHub } from "../support/hub";
import { cleanUp, freePort, runWarpwatch, scratchFolder, startProcess, startWarpwatch } from "../support/processes";
import { lacks } from "../support/references";
import { madeUpResult } from "../support/results";
import { until } from "../support/wait";

const UUID = "GPU-11111111-2222-3333-4444-555555555555";
const AWKWARD = 'a"b\\c},é';
const record = h200Trace.find(({ t }) => t === 18);
const changes = {
  busId: "00000000:3B:00.0",
  minorNumber: 5,
  remappedRows: [2, 1, 0, 1],
  pcieReplays: 9,
  nvlinkKibibytes: [7, 8],
  licences: [{ feature: 1, state: 1 }],
};

const missing = lacks(spawnSync("promtool", ["--version"]).status === 0, "Prometheus", "apt-get install prometheus");

describe.skipIf(missing)("a real Prometheus", () => {
  let hub: TestHub;
  let prometheus: string;
  let viewer: { authorization: string };
  let lone: Awaited<ReturnType<typeof startAgent>>;
  let joined: typeof lone;

  async function startAgent(name: string, ...args: string[]) {
    const address = `127.0.0.1:${await freePort()}`;
    const root = plant(scratchFolder(), { "proc/meminfo": "MemTotal: 2048 kB\nMemAvailable: 1024 kB\n" });
    const where = ["--name", name, "--state", scratchFolder(), "--root", root, "--label", "rack=r1"];
    const { env } = standIn(machineWith(h200({ ...h200Second(record), ...changes })));
    return { address, process: startWarpwatch(["agent", "--metrics-listen", address, ...where, ...args], env) };
  }

  const ask = async (path: string, query: Record<string, string> = {}) =>
    (await (await fetch(`${prometheus}/api/v1/${path}?${new URLSearchParams(query)}`)).json()).data;
  const series = (query: string) =>
    until(query, async () => {
      const { result } = await ask("query", { query });
      return result.length > 0 && result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
    });
  const values = async (query: string) => (await series(query)).map(({ value }) => value);
  const scrape = async (url: string) => (await fetch(`${url}/metrics`, { headers: viewer })).text();

  beforeAll(async () => {
    hub = await startTestHub();
    const { token } = await hub.api.post("/api-tokens", { name: "prometheus", role: "viewer" });
    viewer = { authorization: `Bearer ${token}` };
    lone = await startAgent("lone");
    joined = await startAgent(AWKWARD, "--hub", hub.url, "--token", hub.hub.local.token);
    const job = (name: string, target: string) => ({ job_name: name, static_configs: [{ targets: [target] }] });
    const hubJob = { ...job("hub", new URL(hub.url).host), honor_labels: true, authorization: { credentials: token } };
    const folder = scratchFolder();
    const config = { global: { scrape_interval: "2s" }, scrape_configs: [hubJob, job("agent", lone.address)] };
    writeFileSync(join(folder, "prometheus.yml"), JSON.stringify(config));
    const address = `127.0.0.1:${await freePort()}`;
    prometheus = `http://${address}`;
    const paths = [`--config.file=${folder}/prometheus.yml`, `--storage.tsdb.path=${folder}/data`];
    startProcess("prometheus", [...paths, `--web.listen-address=${address}`]);
  });
  afterAll(() => cleanUp().finally(() => hub.stop()));

  test("fills the variables and panels of dashboard 12239 from a hub and from an agent without one", async () => {
    await series("count(DCGM_FI_PROF_PIPE_TENSOR_ACTIVE) == 2");
    const variable = (label: string) => ask(`label/${label}/values`, { "match[]": "DCGM_FI_DEV_GPU_TEMP" });
    expect(await variable("instance")).toEqual([lone.address, AWKWARD]);
    expect(await variable("gpu")).toEqual(["0"]);
    for (const instance of [lone.address, "a.b.*"]) {
      const filter = `{instance=~"${instance}", gpu=~"0|1"}`;
      expect(await values(`avg(DCGM_FI_DEV_GPU_TEMP${filter})`)).toEqual([record.temperature]);
      expect(await values(`sum(DCGM_FI_DEV_POWER_USAGE${filter})`)).toEqual([Math.round(record.power_mw / 100) / 10]);
      expect(await values(`DCGM_FI_DEV_SM_CLOCK${filter} * 1000000`)).toEqual([record.sm_mhz * 1e6]);
      expect(await values(`DCGM_FI_DEV_GPU_UTIL${filter}`)).toEqual([100]);
      expect(await values(`DCGM_FI_DEV_FB_USED${filter}`)).toEqual([Math.round(record.memory_used / 2 ** 20)]);
      expect(await values(`DCGM_FI_PROF_PIPE_TENSOR_ACTIVE${filter}`)).toEqual([0.934]);
    }
    expect(await series('DCGM_FI_DEV_GPU_UTIL{job="hub"}')).toEqual([
      {
        ...{ __name__: "DCGM_FI_DEV_GPU_UTIL", job: "hub", instance: AWKWARD, hostname: AWKWARD, Hostname: AWKWARD },
        ...{ gpu: "0", UUID, pci_bus_id: "00000000:3B:00.0", device: "nvidia5", modelName: "NVIDIA H200" },
        ...{ DCGM_FI_DRIVER_VERSION: "580.178.04", value: 100 },
      },
    ]);
  });

  test.for([
    ["DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS", 2],
    ["DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", 1],
    ["DCGM_FI_DEV_ROW_REMAP_FAILURE", 1],
    ["DCGM_FI_DEV_PCIE_REPLAY_COUNTER", 9],
    ["DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL", 0],
    ["DCGM_FI_DEV_VGPU_LICENSE_STATUS", 1],
    ["DCGM_FI_DEV_FB_RESERVED", 615],
    ["DCGM_FI_DEV_FB_FREE + DCGM_FI_DEV_FB_USED", 143_155],
    ["DCGM_FI_PROF_GR_ENGINE_ACTIVE", Math.round(record.gpm.graphics_util * 10) / 1000],
    ["sgn(increase(DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION[1m]) > 100000)", 1],
    ['warpwatch_gpu_verdict{verdict="compute-bound"}', 1],
    ['warpwatch_host_info{label_rack="r1"}', 1],
    [`warpwatch_finding{severity="critical", UUID="${UUID}", gpu="0"}`, 1],
  ] as const)("has %s from both", async ([query, value]) => {
    expect(await values(`(${query}) and on () count(${query}) >= 2`)).toEqual([value, value]);
  });

  test("has the hub's loads, probe results and health", async () => {
    const [{ id: hostId }] = (await hub.api.get("/hosts")).items;
    const at = new Date();
    const result = madeUpResult(4200, { gpuId: UUID });
    const { probe, backend, workload, state, shared } = result;
    const row = {
      id: "one",
      hostId,
      gpuId: UUID,
      gpuName: "H200",
      probe,
      backend,
      workload,
      state,
      shared,
      at,
      result: { version: 1, ...result },
    };
    const run = {
      state: "done",
      spec: { version: 1, suite: "quick" },
      maxHosts: 1,
      heavy: false,
      trigger: "request",
      createdBy: "a test",
    };
    await hub.store.prisma.run.create({
      data: { ...run, startAt: at, deadline: at, results: { createMany: { data: [row] } } },
    });
    expect(await series("warpwatch_probe_measurement and on (UUID, probe) warpwatch_probe_passed == 1")).toMatchObject([
      { probe: "bandwidth", measurement: "copy", unit: "GB/s", instance: AWKWARD, value: 4200 },
    ]);
    expect(await values('{__name__=~"warpwatch_(gpu|host_gpu|fleet_gpu)_load", window="1m"}')).toEqual([
      0.96, 0.96, 0.96,
    ]);
    expect(await values('{__name__=~"warpwatch_hub_(agents|database_up)"}')).toEqual([1, 1]);
    expect(await values("warpwatch_hub_outbox_messages")).toEqual([0]);
    expect(
      await values("count(warpwatch_hub_samples_total > 2) + count(warpwatch_hub_event_loop_delay_seconds)"),
    ).toEqual([2]);
  });

  test("has only dcgm-exporter's spelling to object to", async () => {
    for (const url of [hub.url, `http://${joined.address}`]) {
      const { stderr } = spawnSync("promtool", ["check", "metrics"], { input: await scrape(url), encoding: "utf8" });
      for (const line of stderr.trim().split("\n"))
        expect(line).toMatch(/^DCGM_FI_\w+ .*(camelCase|_total|include type)/);
    }
  });

  test("is refused without a token, and an agent answers nothing else", async () => {
    expect((await fetch(`${hub.url}/metrics`)).status).toBe(401);
    const encoding = async (accepted: string) =>
      (await fetch(`${hub.url}/metrics`, { headers: { ...viewer, "accept-encoding": accepted } })).headers.get(
        "content-encoding",
      );
    expect([await encoding("br, gzip;q=0.5"), await encoding("gzip;q=0")]).toEqual(["gzip", null]);
    expect((await fetch(`${hub.url}/metrics`, { method: "HEAD", headers: viewer })).status).toBe(200);
    expect((await fetch(`http://${lone.address}/`)).status).toBe(404);
    expect((await fetch(`http://${lone.address}/metrics`, { method: "POST" })).status).toBe(405);
    const second = await runWarpwatch(["agent", "--metrics-listen", lone.address, "--state", scratchFolder()]);
    expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining("the port is in use") });
  });

  test("gets a GPU once when two hosts report it, and loses the readings of a host that has left", async () => {
    const rival = await hub.agent({ name: "rival" });
    await rival.describe([UUID, "GPU-own"]);
    await rival.frame(nowSecond(), [1, 2]);
    expect((await scrape(hub.url)).match(/(?<=^DCGM_FI_DEV_GPU_UTIL.* )\d+$/gm)).toEqual(["100", "2"]);
    await rival.leave();
    expect([await joined.process.stop(), await lone.process.stop()]).toEqual([0, 0]);
    expect(await values('absent(DCGM_FI_DEV_GPU_UTIL) and on () up{job="hub"} == 1')).toEqual([1]);
    expect(await values("warpwatch_host_up")).toEqual([0, 0]);
  });
});
