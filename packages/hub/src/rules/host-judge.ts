import {
  addAnswer,
  emptyReport,
  type HostInput,
  judgePolicies,
  judgeReadings,
  lookBackOf,
  watchedBy,
} from "@warpwatch/checks";
import type { Report } from "@warpwatch/model";
import { type Basis, isSameBasis } from "../alerts/basis";
import type { HostJudge } from "../alerts/judges";
import { labelsOf } from "../alerts/views";
import type { Agents } from "../fleet/agents";
import type { FleetHost } from "../fleet/fleet";
import type { Edition } from "./rulebook";

/** Holds a host to the policies and threshold rules that cover it. */
export function rulesJudge(editionNow: () => Edition, agents: Agents): HostJudge {
  const lastPolicies = new WeakMap<FleetHost, { basis: Basis; report: Report }>();

  function policyReport(host: FleetHost, { facts, status }: HostInput): Report {
    const { policies } = editionNow().coverageOf(labelsOf(host));
    if (policies.length === 0) return emptyReport();
    // A status arrives every few seconds, and policies look only at its states.
    const basis = [policies, host.summary.facts, [...status.sources, ...status.gpus].map(({ state }) => state).join()];
    const last = lastPolicies.get(host);
    if (last && isSameBasis(last.basis, basis)) return last.report;
    const report = judgePolicies(policies, { facts, status });
    lastPolicies.set(host, { basis, report });
    return report;
  }

  return (host, input) => {
    const report = emptyReport();
    const windows = agents.connectionOf(host.row.id)?.windows;
    for (const { rule, info } of editionNow().coverageOf(labelsOf(host)).thresholds) {
      for (const gpuId of watchedBy(rule, input.facts.gpus)) {
        const readings = windows?.recent(gpuId, rule.metric, lookBackOf(rule), input.now) ?? [];
        addAnswer(report, info, judgeReadings(rule, readings), { gpuId });
      }
    }
    const { findings, skipped } = policyReport(host, input);
    return { findings: [...findings, ...report.findings], skipped: [...skipped, ...report.skipped] };
  };
}
