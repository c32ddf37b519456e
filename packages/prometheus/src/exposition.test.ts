import { once } from "node:events";
import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { gpuMetrics, toRow, unknownGpuHealth, unknownHostHealth } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { h200Trace } from "../../../tests/stand-in/gpus";
import { gpuId, healthyHost } from "../../../tests/support/hosts";
import { until } from "../../../tests/support/wait";
import * as exposition from ".";

const { dcgmFamilies, dcgmSubjects, EnergyMeter, gpuFamilies, hostFamilies, labelText, render } = exposition;
const { facts, status } = healthyHost();
const [gpu, gpuStatus] = [facts.gpus[0], status.gpus[0]];
const rows = (readings) => new Map([[gpuId(), toRow(gpuMetrics, readings)]]);

function textOf(changes = {}, now = 100) {
  const sample = { second: 100, host: [], gpus: rows({ temperatureCelsius: 0, utilizationPercent: 7 }) };
  const known = { name: "a", labels: {}, agentVersion: "1", online: true, facts, status, sample, gpus: [gpu] };
  const host = exposition.hostSubject({ ...known, energy: undefined, ...changes }, now);
  const gpus = exposition.gpuSubjects(host);
  const parts = [render(dcgmFamilies, dcgmSubjects(gpus)), render(gpuFamilies, gpus), render(hostFamilies, [host])];
  return parts.flatMap((pieces) => [...pieces]).join("");
}
const seriesIn = (text: string) =>
  [...text.matchAll(/^(\w+)(?:\{.*\})? (\S+)$/gm)].map(([, name, value]) => `${name} ${value}`);

test("a reading of zero is given, and an unknown one is not even named", () => {
  expect(seriesIn(textOf())).toContain("DCGM_FI_DEV_GPU_TEMP 0");
  expect(textOf()).not.toMatch(/POWER_USAGE|ENERGY|FB_FREE|TENSOR|NVLINK|verdict|device=/);
});

test("a stale or offline host keeps only its identity", () => {
  const identity = ["warpwatch_gpu_info 1", "warpwatch_host_up 0", "warpwatch_host_info 1"];
  expect(seriesIn(textOf({}, 115))).toContain("DCGM_FI_DEV_GPU_UTIL 7");
  expect(seriesIn(textOf({}, 116))).toEqual(identity);
  expect(seriesIn(textOf({ online: false }))).toEqual(identity);
});

test("a lost GPU has no readings, but has its last Xid", () => {
  const xid = (code: number, lastSecond: number, id = gpuId()) => ({ code, lastSecond, gpuId: id });
  const lost = (xids) => ({
    sample: { second: 100, host: [], gpus: new Map() },
    status: {
      ...status,
      gpus: [{ ...gpuStatus, state: "lost", health: null }],
      health: { ...unknownHostHealth, xids },
    },
  });
  const dcgm = (xids) => seriesIn(textOf(lost(xids))).filter((series) => series.startsWith("DCGM"));
  expect(dcgm([xid(79, 9), xid(13, 5), xid(48, 20, "another")])).toEqual(["DCGM_FI_DEV_XID_ERRORS 79"]);
  expect(dcgm([])).toEqual(["DCGM_FI_DEV_XID_ERRORS 0"]);
  expect(dcgm(null)).toEqual([]);
});

test("remapped rows are not split by a guess when an older agent gives only their sum", () => {
  const gpus = [{ ...gpuStatus, health: { ...unknownGpuHealth, remappedRows: 3 } }];
  expect(textOf({ status: { ...status, gpus } })).not.toContain("REMAPPED_ROWS");
});

test("NVLink traffic has DCGM's unit, and only a licence that is held counts", () => {
  const sample = { second: 100, host: [], gpus: rows({ nvlinkBytesPerSecond: 2000 * 2 ** 20 }) };
  expect(seriesIn(textOf({ sample }))).toContain("DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL 2048");
  const statuses = ["held", "missing", "not-needed", null].map((vgpuLicence) => {
    const gpus = [{ ...gpuStatus, health: { ...unknownGpuHealth, vgpuLicence } }];
    return /^DCGM_FI_DEV_VGPU_LICENSE_STATUS.* (.*)/m.exec(textOf({ status: { ...status, gpus } }))?.[1];
  });
  expect(statuses).toEqual(["1", "0", "0", undefined]);
});

test("other vendors' GPUs have only Warpwatch's names, and made-up ones say so", () => {
  const text = textOf({ gpus: [{ ...gpu, vendor: "amd", index: null }], simulated: true });
  expect(text).not.toContain("DCGM");
  expect(text.match(/^\w+(?=.*hostname="a")/gm)).toEqual(["warpwatch_host_info"]);
  expect(text).toContain(`warpwatch_gpu_utilization_percent{simulated="true",UUID="${gpuId()}"} 7\n`);
});

test("things that a host names alike give no series and no label twice", () => {
  const instance = { id: "MIG-1", name: "1g.10gb", memoryUsedBytes: 5, memoryTotalBytes: null };
  const gpus = [{ ...gpuStatus, migInstances: [instance, instance] }];
  const text = textOf({ status: { ...status, gpus }, labels: { "a.b": "dot", "a-b": "dash" } });
  expect(text.match(/^warpwatch_mig.*/gm)).toEqual([expect.stringMatching(/mig_uuid="MIG-1",mig_name="1g.10gb"\} 5$/)]);
  expect(text).toContain('label_a_b="dash",label_a_b_="dot"');
});

test("any text stays one label's value", () => {
  const awkward = fc.string({ unit: fc.constantFrom('"', "\\", "\n", "n", ",", "}", "é"), minLength: 1 });
  fc.assert(
    fc.property(awkward, (value) => JSON.parse(labelText({ a: value }).slice("a=".length)) === value),
    { numRuns: 50 },
  );
});

test("a large family comes in pieces under one header", () => {
  const subjects = Array.from({ length: 3000 }, (_, id) => ({ labels: labelText({ id: `${id}`.padEnd(100, "-") }) }));
  const pieces = [...render([{ name: "m", help: "Help.", read: () => 1 }], subjects)];
  expect(pieces).toHaveLength(3);
  expect(pieces.join("").match(/^#/gm)).toHaveLength(2);
  expect(seriesIn(pieces.join(""))).toHaveLength(3000);
});

test("energy is within 2 % of a real H200's own counter, and gains nothing in a gap", () => {
  const meter = new EnergyMeter();
  for (const { t, power_mw } of h200Trace) meter.add(t, rows({ powerWatts: power_mw / 1000 }));
  const joules = meter.joulesOf(gpuId());
  const last = h200Trace.at(-1);
  expect(Math.abs((1000 * joules) / (last.energy_mj - h200Trace[0].energy_mj) - 1)).toBeLessThan(0.02);
  for (const second of [last.t + 60, last.t]) meter.add(second, rows({ powerWatts: 700 }));
  expect(meter.joulesOf(gpuId())).toBe(joules);
  meter.keepOnly([]);
  expect(meter.joulesOf(gpuId())).toBeNull();
});

test("scrapes are few at once, free their place when the client leaves, and are cut by a fault", async () => {
  const scrapes = new exposition.Scrapes();
  const faults: string[] = [];
  function* pieces(url: string) {
    do yield "# padding\n".repeat(10_000);
    while (url === "/endless");
    throw new Error("a fault");
  }
  const server = createServer((request, response) => {
    scrapes.answer(request, response, pieces(request.url)).catch(({ message }) => faults.push(message));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const ask = () => new Promise<IncomingMessage>((resolve) => get(`${url}/endless`, resolve));
  const stalled = await Promise.all([ask(), ask(), ask(), ask()]);
  expect(scrapes.isFull).toBe(true);
  for (const response of stalled) response.destroy();
  await until("a free place", () => !scrapes.isFull);
  await expect(fetch(url).then((response) => response.text())).rejects.toThrow();
  await until("the fault", () => faults.length);
  expect(faults).toEqual(["a fault"]);
  server.close();
});
