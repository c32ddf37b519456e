import { type HostInput, judgeHost, showsSign } from "@warpwatch/checks";
import type { Report } from "@warpwatch/model";
import type { FleetHost } from "../fleet/fleet";
import { type Basis, isSameBasis } from "./basis";
import type { HostJudge } from "./judges";

/** What is left to find then takes an hour to show, such as memory held with no work. */
const REUSES = 7;

/** The built-in checks, which are most of the cost of judging. A healthy host that has not changed is spared most. */
export function builtInJudge(judge: (input: HostInput) => Report = judgeHost): HostJudge {
  const healthy = new WeakMap<FleetHost, { basis: Basis; report: Report; reuses: number }>();
  return (host, input) => {
    const basis = [input.facts, input.status, input.needsOpencl];
    const last = healthy.get(host);
    if (last && isSameBasis(last.basis, basis) && last.reuses++ < REUSES && !showsSign(input)) return last.report;
    const report = judge(input);
    // The end of an alert that could not be confirmed may show in any round's samples.
    const isHealthy = report.findings.every(({ severity }) => severity === "info") && host.standing.badges.size === 0;
    if (isHealthy) healthy.set(host, { basis, report, reuses: 0 });
    else healthy.delete(host);
    return report;
  };
}
