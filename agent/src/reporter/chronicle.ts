import { afterBoot, type Change, diffFacts, type Ledger } from "@warpwatch/model";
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

/** Turns a host's observations into its timeline's changes of fact. */
export class Chronicle {
  private readonly inputs = new Inputs();
  private isBehind = false;
  private hasHistory: boolean;

  constructor(private ledger: Ledger) {
    this.hasHistory = Object.keys(ledger.values).length > 0;
  }

  next({ facts, status }: Observation, isKnown: boolean, hasBooted: boolean): ChronicleEntry {
    if (!this.inputs.differ([facts, status, isKnown]) && !this.isBehind && !hasBooted) return NOTHING;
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
