import { unknownHostFacts, unknownProcess } from "@warpwatch/model";
import { expect, test } from "vitest";
import { topologyText, workloadsOf } from "./system-words";

test("a topology says as much as is known", () => {
  const hybrid = { cpuSockets: 1, cpuCores: 24, cpuCount: 32, cpuPerformanceCores: 8, cpuEfficiencyCores: 16 };
  expect([hybrid, { cpuCount: 2 }, {}].map((facts) => topologyText({ ...unknownHostFacts, ...facts }))).toEqual([
    "1 socket, 24 cores (8 performance + 16 efficiency), 32 threads",
    "2 threads",
    null,
  ]);
});

test.each([
  [{}, []],
  [{ slurmJobId: "7", container: { id: "my-image.sif", runtime: null } }, ["Slurm job 7", "container my-image.sif"]],
  [{ pod: { uid: "u", name: "train", namespace: "ml" } }, ["pod ml/train"]],
  [{ pod: { uid: "u" }, container: { id: "ab".repeat(32), runtime: "docker" } }, ["pod u", "docker abababababab"]],
])("a process with %j runs in %j", (process, words) => {
  expect(workloadsOf({ ...unknownProcess, ...process })).toEqual(words);
});
