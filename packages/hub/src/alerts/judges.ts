import { type CheckInfo, checkCatalogue, type HostInput } from "@warpwatch/checks";
import type { Finding, Labels, Report, Severity } from "@warpwatch/model";
import type { FleetHost } from "../fleet/fleet";
import { builtInJudge } from "./built-in-judge";

/**
 * Run by the hub that owns an online host, every few seconds and when the host changes. It does no I/O. `hasAlert` says
 * that these judges have a warning or worse open on the host, though it may be pending or muted.
 */
export type HostJudge = (host: FleetHost, input: HostInput, hasAlert: boolean) => Report;

/** Run every few seconds by the one hub that holds the fleet's lease. */
export interface FleetJudge {
  /** The checks that it answers for. For those, a host that has no report is fine. */
  checks: readonly string[];
  /** Reports by host id. Null is for the hub itself and for groups of hosts. `now` is in seconds since 1970. */
  judge(now: number): Promise<Map<string | null, Report>>;
}

export interface Tuning {
  enabled: boolean;
  /** Null leaves each finding its own. */
  severity: Severity | null;
  holdSeconds: number;
}

/** What operators have decided about checks. */
export interface Rulebook {
  /** Of a built-in check or a threshold rule. Undefined once a rule is deleted. */
  infoOf(check: string): CheckInfo | undefined;
  tuningFor(check: CheckInfo, labels: Labels): Tuning;
  /** False once no policy, rule or label calls for such a finding, whose absence then shows no repair. */
  asksFor(finding: Finding, labels: Labels, gpuName: string | undefined): boolean;
  needsOpencl(labels: Labels): boolean;
}

const catalogue = new Map(checkCatalogue.map((check) => [check.id, check]));

/** Who judges, and by which book: at first the built-in checks, as the catalogue has them. */
export class Judges {
  readonly ofHosts: HostJudge[] = [builtInJudge()];
  readonly ofFleet: FleetJudge[] = [];
  rulebook: Rulebook = {
    infoOf: (check) => catalogue.get(check),
    tuningFor: ({ holdSeconds }) => ({ enabled: true, severity: null, holdSeconds }),
    asksFor: () => true,
    needsOpencl: () => false,
  };
}
