import { diffFacts, emptyLedger, type Facts, type Ledger, type Row, type Skipped, type Status } from "@warpwatch/model";
import type { Damped } from "../load/damping";

/** The next frame overwrites it, so copy what must last. */
export interface LatestSample {
  second: number;
  host: Row;
  /** By GPU id. One that gave no sample is left out. */
  gpus: Map<string, Row>;
}

/** What is known of a host now. Its owner publishes it; pages and the API read nothing else. */
export interface Summary {
  facts: Facts | null;
  status: Status | null;
  sample: LatestSample | null;
  /** Milliseconds since 1970. */
  lastSeenAt: number | null;
  /** The checks that could not tell when the host was last judged. */
  skipped: Skipped[];
  /** Load averages, by GPU id. */
  loads: Map<string, Damped>;
}

export const emptySummary = (): Summary => ({
  facts: null,
  status: null,
  sample: null,
  lastSeenAt: null,
  skipped: [],
  loads: new Map(),
});

/** What the timeline can be taken to know of a host whose agent has lost its own ledger. */
export const ledgerOf = ({ facts, status }: Summary): Ledger | undefined =>
  facts ? diffFacts(emptyLedger, { facts, status, isKnown: true }).ledger : undefined;
