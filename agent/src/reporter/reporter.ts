import { createHash } from "node:crypto";
import { type GpuState, type Ledger, SECONDS_PER_BLOCK, type Status, type Welcome } from "@warpwatch/model";
import type { Moment, Stamp } from "../clock";
import type { Observation } from "../collectors/sampler";
import { Chore } from "../collectors/timing";
import { type Credentials, Link, type LinkOptions } from "../link";
import type { RunExecutor } from "../runs";
import { type NewEvent, Spool, type SpoolFolder } from "../spool";
import { Accountant } from "../usage";
import { Verdicts } from "../verdicts";
import { Chronicle } from "./chronicle";
import { rowsOf } from "./rows";

/** Timers round to milliseconds, and one that fires early costs a second wake-up. */
const TIMER_SLACK_MILLISECONDS = 2;
/** In a storm of Xids, so that the spool is not cut into batches of a second. */
const URGENT_UPLOAD_SECONDS = 10;
/** A hub reads frames that come together for much less than each alone, yet must not get the whole fleet's at once. */
const MOMENTS_PER_SECOND = 25;

export type GpuStates = Record<string, GpuState>;

export interface ReporterOptions extends Omit<LinkOptions, "spool" | "credentials"> {
  /** Stable for the host. It picks the host's moment in each second and minute. */
  key: string;
  folder: SpoolFolder | null;
  /** The states that earlier `gpu-state` events gave. */
  gpuStates?: GpuStates;
  runs?: RunExecutor;
  observe(stamp: Stamp): Promise<Observation> | Observation;
  credentials(observation: Observation): Credentials;
  /** Whether the host is well enough known to greet the hub. By default it is after one sample. */
  isKnown?(): boolean;
  /** Called after each sample is spooled, with most of a second to spare. */
  onSample?(observation: Observation): void;
  /** Called when the facts or the status have changed. */
  onChange?(observation: Observation): void;
}

/** Samples a host once a second, into its spool and over its link. Agent and simulator both are one. */
export class Reporter {
  readonly spool: Spool;
  readonly link: Link;
  private readonly chronicle: Chronicle;
  private readonly uploadSecond: number;
  private readonly gpuStates: GpuStates;
  private readonly urgentUploads = new Chore(URGENT_UPLOAD_SECONDS);
  private readonly verdicts = new Verdicts();
  private readonly accountant = new Accountant();
  private hasUrgentEvents = false;
  private observation: Observation | null = null;
  private stopped = false;
  /** Sampling goes on while a probe is being ended, so that its end is spooled. */
  private parting?: Promise<void>;
  private wake: () => void = () => {};
  private waitForHub = true;

  constructor(private readonly options: ReporterOptions) {
    const { key, folder, notices } = options;
    const spread = createHash("sha256").update(key).digest();
    this.uploadSecond = spread.readUInt32BE(0) % SECONDS_PER_BLOCK;
    this.gpuStates = { ...options.gpuStates, ...journalledStates(folder) };
    const phase = ((spread.readUInt32BE(4) % MOMENTS_PER_SECOND) + 0.5) / MOMENTS_PER_SECOND;
    this.spool = new Spool({ folder, notices, phase });
    this.chronicle = new Chronicle(this.spool.ledger);
    this.link = new Link({
      ...options,
      spool: this.spool,
      credentials: () => this.credentials(),
      onWelcome: (welcome) => this.takeWelcome(welcome),
    });
  }

  /** Resolves after `stop`, and rejects when the hub refuses the host for good. Either way it flushes first. */
  async run(): Promise<void> {
    let linked: Promise<void> | undefined;
    await this.sample(() => {
      linked = this.link.run();
      linked.catch(() => this.stop());
    });
    this.closeAccounts();
    if (this.waitForHub) await this.link.flush();
    this.link.stop();
    await this.spool.close();
    await linked;
  }

  /** `why` is what a run that it interrupts will say. */
  stop({ waitForHub = true, why = "The agent was stopped during a probe." } = {}): void {
    this.waitForHub = waitForHub;
    const halt = (): void => {
      this.stopped = true;
      this.wake();
    };
    this.parting ??= this.options.runs?.stop(why)?.then(halt);
    if (!this.parting) halt();
  }

  private credentials(): Credentials {
    if (!this.observation) throw new Error("The link started before the first sample");
    return this.options.credentials(this.observation);
  }

  private takeWelcome(welcome: Welcome): void {
    if (welcome.ledger && this.chronicle.inherit(welcome.ledger)) this.spool.ledger = welcome.ledger;
    this.options.onWelcome?.(welcome);
  }

  private async sample(startLink: () => void): Promise<void> {
    const { now, observe, isKnown, onSample, runs } = this.options;
    const { timeline } = this.spool;
    let linked = false;
    while (!this.stopped) {
      const moment = now();
      const previous = timeline.state.latest;
      const stamp = timeline.take(moment);
      if (stamp) {
        const seen = await observe(stamp);
        const observation = runs?.follow(seen) ?? seen;
        const known = isKnown?.() ?? true;
        const boots = bootEvents(previous, moment);
        const { changes, ledger } = this.chronicle.next(observation, known, boots.length > 0);
        this.report(stamp, observation, [...boots, ...changes, ...(runs?.takeEvents() ?? [])], ledger);
        if (!linked && !this.stopped && known) {
          linked = true;
          startLink();
        }
        if (!this.parting) onSample?.(observation);
      }
      // Never for longer than a second, since the offset may change meanwhile.
      if (!this.stopped) await this.pause(Math.min(1, timeline.secondsUntilDue(now())));
    }
  }

  private pause(seconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.ceil(seconds * 1000) + TIMER_SLACK_MILLISECONDS);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private report(stamp: Stamp, observation: Observation, events: NewEvent[], ledger?: Ledger): void {
    const { facts, status, sample, xids = [] } = observation;
    for (const { gpuId, ...data } of xids) events.push({ kind: "xid", gpuId, data });
    if (status !== this.observation?.status || facts !== this.observation.facts) {
      events.push(...this.stateEvents(status));
      this.options.onChange?.(observation);
    }
    this.observation = observation;
    const { host, gpus } = rowsOf(facts, sample);
    this.verdicts.mark(facts, status, gpus);
    this.accountant.count(stamp, observation, gpus);
    events.push(...this.accountant.takeEvents());
    this.spool.record({ stamp, host, gpus, events, ledger });
    const rows = gpus.map(([, row]) => row);
    this.link.publish(observation, stamp.second + this.spool.timeline.shiftOf(stamp), host, rows);
    if (this.accountant.claimUpload(stamp)) this.link.hurryUsage();
    this.hasUrgentEvents ||= xids.length > 0;
    if (this.hasUrgentEvents && this.urgentUploads.claim(stamp.bootSeconds)) {
      this.hasUrgentEvents = false;
      void this.link.flush();
    }
    const isTurn = stamp.second % SECONDS_PER_BLOCK >= this.uploadSecond;
    if (isTurn && this.spool.seal("finished").length > 0) void this.link.upload();
  }

  /** The last second is recorded again, with the usage that is still open. */
  private closeAccounts(): void {
    const stamp = this.spool.timeline.state.latest;
    if (!stamp || !this.observation) return;
    const { host } = rowsOf(this.observation.facts, this.observation.sample);
    this.accountant.close();
    for (let events = this.accountant.takeEvents(); events.length > 0; events = this.accountant.takeEvents()) {
      this.spool.record({ stamp, host, gpus: [], events: [...events] });
    }
  }

  private stateEvents({ gpus }: Status): NewEvent[] {
    const changed = gpus.filter(({ id, state }) => state !== (this.gpuStates[id] ?? "ok"));
    for (const { id, state } of changed) this.gpuStates[id] = state;
    return changed.map(({ id, state }) => ({ kind: "gpu-state", gpuId: id, data: { state } }));
  }
}

/** A kill may have come after a `gpu-state` event was journalled, and before its state was saved. */
function journalledStates(folder: SpoolFolder | null): GpuStates {
  const events = folder?.journalled().flatMap(({ events }) => events) ?? [];
  const changes = events.filter(({ kind }) => kind === "gpu-state");
  return Object.fromEntries(changes.map(({ gpuId, data }) => [gpuId, data.state]));
}

function bootEvents(previous: Stamp | null, now: Moment): NewEvent[] {
  if (!previous || previous.bootId === now.bootId) return [];
  return [{ kind: "boot", gpuId: null, data: { uptimeSeconds: Math.floor(now.bootSeconds) } }];
}
