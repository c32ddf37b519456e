import { judgeHost } from "@warpwatch/checks";
import { expect, test, vi } from "vitest";
import { fullLoad, gpuProcess, healthyHost } from "../../../../tests/support/hosts";
import { builtInJudge } from "./built-in-judge";

const healthy = healthyHost();
const sampled = (host, samples) => ({ ...host, recent: healthyHost({ gpus: [{ samples }] }).recent });
const restingLink = healthyHost({ gpus: [{ status: { pcieLink: { generation: 1, width: 16 } } }] });
const withLoad = (utilizationPercent) => ({
  ...healthy,
  status: healthyHost({ gpus: [{ status: { processes: [gpuProcess({ utilizationPercent })] } }] }).status,
});
const faulty = healthyHost({ gpus: [{ health: { computeMode: "prohibited" } }] });

test.each([
  ["every eighth round while it is healthy and unchanged", Array(17).fill(sampled(healthy, fullLoad)), 3],
  ["at once with new facts", [healthy, { ...healthy, facts: faulty.facts }], 2],
  ["not again for a process's load", [withLoad(50), withLoad(80)], 1],
  ["at once with a new status", [healthy, { ...healthy, status: faulty.status }], 2],
  ["at once when a sample shows a slowdown", [healthy, sampled(healthy, { ...fullLoad, throttleReasons: 0x40 })], 2],
  ["at once when a clock is low for no reason", [healthy, sampled(healthy, { ...fullLoad, throttleReasons: 0 })], 2],
  ["at once when a slow link comes under load", [restingLink, restingLink, sampled(restingLink, fullLoad)], 2],
  ["every round while an alert on it is open", [healthy, healthy], 2, true],
  ["every round while it has a fault", [faulty, faulty, faulty], 3],
])("a host is checked %s", (_when, inputs, times, hasAlert = false) => {
  const checks = vi.fn((input) => judgeHost(input));
  const [judge, host] = [builtInJudge(checks), {}];
  for (const input of inputs) expect(judge(host, input, hasAlert)).toEqual(judgeHost(input));
  expect(checks).toHaveBeenCalledTimes(times);
});
