import type { Facts } from "@warpwatch/model";
import type { ChildOptions } from "../children";
import { keepIfSame } from "./changes";
import type { Survey, SurveyView } from "./survey";

/** What the NVIDIA collector knows of whether another process may start its driver. */
export interface DriverGate {
  /** True until it can tell. */
  isWaiting(): boolean;
  /** Why not, or null. */
  whyLeftAlone(): string | null;
}

export interface DriverSurveyOptions {
  gate: DriverGate;
  childSeconds: number;
}

export type Patience = Pick<ChildOptions, "deadlineSeconds" | "signal">;

function whyLeftAlone(gate: DriverGate, { facts, status }: SurveyView): string | null {
  // A processor's own graphics sleep for good on a server, and cost nothing to wake once.
  const unwell = status.gpus.find(
    ({ state }, position) => state === "hung" || (state === "asleep" && !facts.gpus[position]?.integrated),
  );
  return unwell ? `a GPU is ${unwell.state}` : gate.whyLeftAlone();
}

/**
 * A survey that loads drivers in children. Starting a driver touches every GPU, so it runs once for each set of
 * driver and GPUs, and never while one of them must be left alone. Its findings stand until there are new ones.
 */
export abstract class DriverSurvey<Findings> implements Survey {
  private surveyed: string | null = null;
  private running: AbortController | null = null;
  private isSettled = false;
  private view?: SurveyView;

  constructor(
    public findings: Findings,
    private readonly options: DriverSurveyOptions,
  ) {}

  abstract amend(facts: Facts): Facts;
  protected abstract find(facts: Facts, patience: Patience): Promise<Findings>;
  /** Anything else whose change calls for another look. */
  protected circumstances?(now: number): unknown;
  protected whenLeftAlone?(reason: string): void;

  advance(view: SurveyView): void {
    this.view = view;
    const { gate } = this.options;
    const reason = whyLeftAlone(gate, view);
    if (reason !== null) {
      this.close();
      this.whenLeftAlone?.(reason);
      this.isSettled = true;
    } else if (!this.running && !gate.isWaiting()) {
      const { host, gpus } = view.facts;
      const hardware = gpus.map(({ id, pciAddress, migEnabled }) => [id, pciAddress, migEnabled]);
      const lost = view.status.gpus.map(({ state }) => state === "lost");
      const subject = JSON.stringify([host.driverVersion, hardware, lost, this.circumstances?.(view.now)]);
      if (subject !== this.surveyed) void this.run(view.facts, subject);
    }
  }

  isWaiting(): boolean {
    return !this.isSettled || this.running !== null;
  }

  close(): void {
    this.running?.abort();
    this.running = null;
  }

  private async run(facts: Facts, subject: string): Promise<void> {
    this.running = new AbortController();
    const { signal } = this.running;
    const found = await this.find(facts, { deadlineSeconds: this.options.childSeconds, signal });
    if (signal.aborted) return;
    this.findings = keepIfSame(this.findings, found);
    this.surveyed = subject;
    this.running = null;
    this.isSettled = true;
    // The GPUs may have changed meanwhile.
    if (this.view) this.advance(this.view);
  }
}
