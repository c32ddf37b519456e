import { setTimeout as sleep } from "node:timers/promises";
import type { Observation } from "../collectors";
import type { Soon } from "../collectors/timing";
import { type ReporterOptions, rowsOf } from "../reporter";
import { Verdicts } from "../verdicts";

export type Watching = Required<Pick<ReporterOptions, "onSample" | "onChange">> & {
  observe(): Soon<Observation>;
};

/** Stands in the Reporter's place where there is no hub: it samples once a second, and spools nothing. */
export class LoneWatch {
  private readonly stopping = new AbortController();

  constructor(private readonly options: Watching) {}

  /** Resolves after `stop`. */
  async run(): Promise<void> {
    const { observe, onSample, onChange } = this.options;
    const { signal } = this.stopping;
    const verdicts = new Verdicts();
    let last: Observation | undefined;
    while (!signal.aborted) {
      const due = performance.now() + 1000;
      const observation = await observe();
      const { facts, status, sample } = observation;
      verdicts.mark(facts, status, rowsOf(facts, sample).gpus);
      if (facts !== last?.facts || status !== last.status) onChange(observation);
      last = observation;
      onSample(observation);
      await sleep(Math.max(0, due - performance.now()), undefined, { signal }).catch(() => {});
    }
  }

  stop(): void {
    this.stopping.abort();
  }
}
