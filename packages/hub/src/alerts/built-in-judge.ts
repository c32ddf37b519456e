import { type HostInput, judgeHost, showsSign } from "@warpwatch/checks";
import type { Report, Status } from "@warpwatch/model";
import type { FleetHost } from "../fleet/fleet";
import { isSameBut } from "../fleet/sharing";
import { type Basis, isSameBasis } from "./basis";
import type { HostJudge } from "./judges";

/** What is left to find then takes an hour to show, such as memory held with no work. */
const REUSES = 7;
/** Most new statuses differ only in these, which decide no check. */
const WAVERING = new Set(["utilizationPercent", "memoryBytes", "memoryUsedBytes"]);

/** The built-in checks, which are most of the cost of judging. A healthy host that has not changed is spared most. */
export function builtInJudge(judge: (input: HostInput) => Report = judgeHost): HostJudge {
  const healthy = new WeakMap<FleetHost, { basis: Basis; status: Status; report: Report; reuses: number }>();
  return (host, input, hasAlert) => {
    // What ends an alert, or starts its hold again, may show in any round's samples.
    if (hasAlert) {
      healthy.delete(host);
      return judge(input);
    }
    const { facts, status, needsOpencl } = input;
    const basis = [facts, needsOpencl];
    const last = healthy.get(host);
    if (last && isSameBasis(last.basis, basis) && isSameBut(WAVERING, last.status, status)) {
      last.status = status;
      if (last.reuses++ < REUSES && !showsSign(input)) return last.report;
    }
    const report = judge(input);
    if (report.findings.every(({ severity }) => severity === "info"))
      healthy.set(host, { basis, status, report, reuses: 0 });
    else healthy.delete(host);
    return report;
  };
}
