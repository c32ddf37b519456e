import { afterBoot, type Change, diffFacts, type Ledger, type Status } from "@warpwatch/model";
import { Inputs } from "../collectors/changes";
import type { Observation } from "../collectors/sampler";

/** With a state for each GPU, this is within the room that a minute leaves for one second's events. */
const CHANGES_PER_SECOND = 100;

export interface ChronicleEntry {
  changes: Change[];
  /** Given when it is new. It must be stored together with the changes, so that a crash keeps both or neither. */
  ledger?: Ledger;
}

const NOTHING: ChronicleEntry = { changes: [] };

/** All that the diff reads of a status, whose processes change every few seconds. */
const statesOf = ({ sources, gpus }: Status): unknown[] => [
  ...sources.map(({ state }) => state),
  ...gpus.flatMap(({ state, processCount }) => [state, processCount === null]),
];

/** Turns a host's observations into its timeline's changes of fact. */
export class Chronicle {
  private readonly inputs = new Inputs();
  private readonly essentials = new Inputs();
  private isBehind = false;
  private hasHistory: boolean;

  constructor(private ledger: Ledger) {
    this.hasHistory = Object.keys(ledger.values).length > 0;
  }

  next({ facts, status }: Observation, isKnown: boolean, hasBooted: boolean): ChronicleEntry {
    const hasNews =
      this.inputs.differ([facts, status, isKnown]) && this.essentials.differ([facts, isKnown, ...statesOf(status)]);
    if (!hasNews && !this.isBehind && !hasBooted) return NOTHING;
    const before = hasBooted ? afterBoot(this.ledger) : this.ledger;
    const { ledger, changes, hasMore } = diffFacts(before, { facts, status, isKnown }, CHANGES_PER_SECOND);
    const isSame = JSON.stringify(ledger) === JSON.stringify(this.ledger);
    this.ledger = ledger;
    this.isBehind = hasMore;
    this.hasHistory ||= changes.some(({ kind }) => kind !== "gpu-seen");
    return isSame ? { changes } : { changes, ledger };
  }

  /** An agent that has lost its state, as by a reinstall, goes on from what the hub knew. False if it has its own. */
  inherit(ledger: Ledger): boolean {
    if (this.hasHistory) return false;
    this.ledger = ledger;
    this.hasHistory = true;
    this.isBehind = true;
    return true;
  }
}
