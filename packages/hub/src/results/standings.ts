import { assess, failureFinding, type Reference, referenceOf, slownessFinding, subjectOf } from "@warpwatch/checks";
import { type Assessment, type CohortKey, type Finding, type Suite, suiteNames } from "@warpwatch/model";
import type { Standing } from "./rows";

export interface CohortOfGpus {
  key: CohortKey;
  /** Each GPU's latest passed result. */
  members: Map<string, Standing>;
  /** Null until it is asked for, after each change. */
  reference: Reference | null;
}

const textOf = ({ model, probe, backend, workload }: CohortKey): string =>
  JSON.stringify([model, probe, backend, workload]);
const depthOf = ({ suite }: Standing): number => suiteNames.indexOf(suite as Suite);
/** A quick pass, or one over a tenth of the memory, says nothing of a fault that it took more to show. */
const isAsThorough = (one: Standing, other: Standing): boolean =>
  depthOf(one) >= depthOf(other) && (other.capped || !one.capped);
const isSameTest = (one: Standing, other: Standing): boolean =>
  subjectOf(one) === subjectOf(other) && one.suite === other.suite && one.capped === other.capped;

/** Every GPU's latest result of each test, in memory. It does no I/O. */
export class Standings {
  /** Rises with each change. */
  revision = 0;
  private readonly byGpu = new Map<string, Standing[]>();
  private readonly cohortsByKey = new Map<string, CohortOfGpus>();
  private readonly slowness = new WeakMap<Standing, { against: Reference | null; finding: Finding | null }>();

  /** Results may come in any order. */
  take(standing: Standing): void {
    const own = this.byGpu.get(standing.gpuId) ?? [];
    const rival = own.find((other) => isSameTest(other, standing));
    if (rival && rival.at > standing.at) return;
    this.replace(standing.gpuId, [...own.filter((other) => other !== rival), standing]);
  }

  forgetHost(hostId: string): void {
    for (const [gpuId, own] of this.byGpu) {
      const rest = own.filter((standing) => standing.hostId !== hostId);
      if (rest.length < own.length) this.replace(gpuId, rest);
    }
  }

  of(gpuId: string): readonly Standing[] {
    return this.byGpu.get(gpuId) ?? [];
  }

  cohorts(): CohortOfGpus[] {
    return [...this.cohortsByKey.values()];
  }

  cohort(key: CohortKey): CohortOfGpus | undefined {
    return this.cohortsByKey.get(textOf(key));
  }

  referenceFor(key: CohortKey): Reference | null {
    const cohort = this.cohort(key);
    if (!cohort) return null;
    cohort.reference ??= referenceOf([...cohort.members.values()]);
    return cohort.reference;
  }

  assess(standing: Standing): Assessment | null {
    return assess(standing, { fleet: this.referenceFor(standing.cohort), history: standing.history });
  }

  findingsOn(gpuId: string): Finding[] {
    const own = this.byGpu.get(gpuId) ?? [];
    const findings: Finding[] = [];
    for (const standing of own) {
      const later = own.filter((other) => other.at > standing.at && subjectOf(other) === subjectOf(standing));
      if (standing.state === "failed") {
        const isOutdated = later.some((other) => other.state === "failed" || isAsThorough(other, standing));
        if (!isOutdated) findings.push(failureFinding(standing));
      } else if (!later.some(({ state }) => state === "passed")) {
        const finding = this.slownessOf(standing);
        if (finding) findings.push(finding);
      }
    }
    return findings;
  }

  private slownessOf(standing: Standing): Finding | null {
    const against = this.referenceFor(standing.cohort);
    const known = this.slowness.get(standing);
    if (known?.against === against) return known.finding;
    const assessment = this.assess(standing);
    const finding = assessment && slownessFinding(standing, assessment);
    this.slowness.set(standing, { against, finding });
    return finding;
  }

  private replace(gpuId: string, standings: Standing[]): void {
    const passedByCohort = (some: Standing[]): Map<string, Standing> =>
      new Map(
        some
          .filter(({ state }) => state === "passed")
          .sort((a, b) => a.at - b.at)
          .map((standing) => [textOf(standing.cohort), standing]),
      );
    this.revision++;
    const before = passedByCohort(this.byGpu.get(gpuId) ?? []);
    const after = passedByCohort(standings);
    if (standings.length > 0) this.byGpu.set(gpuId, standings);
    else this.byGpu.delete(gpuId);

    for (const [text, { cohort: key }] of [...before, ...after]) {
      const member = after.get(text);
      if (member === before.get(text)) continue;
      const { members } = this.cohortsByKey.get(text) ?? { members: new Map<string, Standing>() };
      if (member) members.set(gpuId, member);
      else members.delete(gpuId);
      if (members.size > 0) this.cohortsByKey.set(text, { key, members, reference: null });
      else this.cohortsByKey.delete(text);
    }
  }
}
