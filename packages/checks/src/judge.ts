import { type GpuFacts, type GpuStatus, type Report, unknownGpuHealth, unknownHostHealth } from "@warpwatch/model";
import { hostChecks } from "./catalogue";
import type { HostCheck } from "./check";
import { sightOfNvidia } from "./sight";
import type { GpuView, HostInput, HostView, Recent } from "./view";

function joined(facts: GpuFacts, status: GpuStatus, recent: Recent): GpuView {
  // A probe is nobody's job.
  const processes = status.processes.filter(({ probe }) => !probe);
  // With a spread first, Node.js 20 would give every view a hidden class of its own, at twenty times the cost.
  return { recent, ...facts, ...status, processes, health: status.health ?? unknownGpuHealth };
}

function viewOf(input: HostInput): HostView {
  const { facts, status } = input;
  const gpus: GpuView[] = [];
  facts.gpus.forEach((gpu, position) => {
    const inStep = status.gpus[position];
    const own = inStep?.id === gpu.id ? inStep : status.gpus.find(({ id }) => id === gpu.id);
    if (own) gpus.push(joined(gpu, own, input.recent(gpu.id)));
  });
  const health = status.health ?? unknownHostHealth;
  const hostNow = input.now + (health.clockOffsetSeconds ?? 0);
  return { hostNow, ...input, health, gpus, ...sightOfNvidia(status.sources, health, facts.host, gpus) };
}

/** Runs every check that the host does not exempt. */
export function judgeHost(input: HostInput, checks: readonly HostCheck[] = hostChecks): Report {
  const host = viewOf(input);
  const report: Report = { findings: [], skipped: [] };
  // Facts and status travel apart, so for a moment they can list different GPUs.
  const unreported = input.facts.gpus.filter(({ id }) => !host.gpus.some((gpu) => gpu.id === id));
  for (const check of checks) {
    if (host.health.exemptChecks.includes(check.id)) continue;
    check.run(host, report);
    for (const { id } of unreported)
      report.skipped.push({ check: check.id, gpuId: id, reason: "no status has arrived" });
  }
  return report;
}
