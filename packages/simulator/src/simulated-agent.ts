import { createHmac } from "node:crypto";
import { setTimeout as sleep, setImmediate as yieldTurn } from "node:timers/promises";
import type { Moment, Stamp } from "@warpwatch/agent/clock";
import type { HubAddress } from "@warpwatch/agent/link";
import type { Notices } from "@warpwatch/agent/notices";
import { type Observation, Reporter, rowsOf } from "@warpwatch/agent/reporter";
import { RunExecutor } from "@warpwatch/agent/runs";
import { Minute } from "@warpwatch/agent/spool";
import { Verdicts } from "@warpwatch/agent/verdicts";
import { hostMetrics, minuteOf, SECONDS_PER_BLOCK, toRow, type Welcome } from "@warpwatch/model";
import type { MadeUpHost } from "./made-up-host";
import { madeUpProbe } from "./probes";
import { seriesKeyOf, type Tally } from "./tally";

const MINUTES_PER_UPLOAD = 20;
/** The judge sees this much before a stretch of history, so as not to start within a pause. */
const JUDGE_LEAD_SECONDS = 30;
/** Far beyond the spool's own. */
const FIRST_PAST_SEQUENCE = 2 ** 40;

export interface Surroundings {
  hub: HubAddress;
  token: string;
  bootId: string;
  historyMinutes: number;
  tally: Tally | null;
  /** Whether the tally also notes when each sample was taken. */
  isTimed: boolean;
}

/** Reports a made-up host through the real agent's reporter, with its spool in memory. */
export class SimulatedAgent {
  private readonly reporter: Reporter;
  private readonly seriesKeys: number[];
  private readonly untallied: [Stamp, Observation][] = [];
  private hasEnded = false;
  private welcomed: (welcome: Welcome) => void = () => {};

  constructor(
    private readonly host: MadeUpHost,
    private readonly surroundings: Surroundings,
    notices: Notices,
  ) {
    const { hub, token, bootId } = surroundings;
    const { name, labels } = host.plan;
    this.seriesKeys = [name, ...host.facts.gpus.map(({ id }) => id)].map(seriesKeyOf);
    this.reporter = new Reporter({
      hub,
      notices,
      key: name,
      folder: null,
      runs: new RunExecutor({ runProbe: madeUpProbe(host), notices, bootId, rhythm: { settleSeconds: 0 } }),
      now: (): Moment => ({ bootId, bootSeconds: performance.now() / 1000, wallSeconds: Date.now() / 1000 }),
      observe: (stamp) => host.observe(stamp.second + this.reporter.spool.timeline.shiftOf(stamp)),
      onSample: (observation) => this.tally(observation),
      credentials: () => ({
        // The same token gives the same secret. With another, the host reclaims its record by name and hardware.
        secret: createHmac("sha256", token).update(name).digest("hex"),
        enrolmentToken: token,
        name,
        labels,
        hardware: [host.hardwareId],
        bootId,
        simulated: true,
      }),
      onWelcome: (welcome) => this.welcomed(welcome),
    });
  }

  /** Resolves after `stop`, and rejects when the hub refuses the host. */
  async run(): Promise<void> {
    const welcome = new Promise<Welcome>((resolve) => {
      this.welcomed = resolve;
    });
    void welcome.then(({ ledger }) => {
      // A host that the hub knows from an earlier run has its past already.
      if (!ledger) this.tellPast();
      return this.fillHistory();
    });
    await this.reporter.run().finally(() => {
      this.hasEnded = true;
    });
  }

  stop(): void {
    this.hasEnded = true;
    this.reporter.stop();
  }

  private tally(observation: Observation): void {
    const { tally, isTimed } = this.surroundings;
    const { timeline } = this.reporter.spool;
    const { latest } = timeline.state;
    if (!tally || !latest) return;
    this.untallied.push([latest, observation]);
    // Which second a sample belongs to is settled only once the hub's clock is known.
    if (latest.offset === null) return;
    if (isTimed) tally.time(this.host.plan.name, latest.second, Math.round(latest.wallSeconds * 1000));
    for (const [stamp, { sample }] of this.untallied.splice(0)) {
      if (sample.rows) tally.count(this.seriesKeys, stamp.second + timeline.shiftOf(stamp), sample.rows);
    }
  }

  private tellPast(): void {
    const { spool } = this.reporter;
    const { latest } = spool.timeline.state;
    const past = this.host.past();
    if (!latest || past.length === 0) return;
    const stamp = { ...latest, offset: 0, second: latest.second + spool.timeline.shiftOf(latest) };
    const events = past.map(({ secondsAgo, ...change }, index) => ({
      ...change,
      sequence: FIRST_PAST_SEQUENCE + index,
      second: stamp.second - secondsAgo,
    }));
    const minute = new Minute(0, stamp);
    minute.add({ stamp, host: toRow(hostMetrics, {}), gpus: [], events });
    spool.keep([minute]);
  }

  /** Oldest first, since each verdict follows from the seconds before it. */
  private *pastMinutes(stamp: Stamp, from: number, to: number): Generator<Minute> {
    const twin = this.host.twin();
    const verdicts = new Verdicts();
    let minute: Minute | null = null;
    for (let second = from - JUDGE_LEAD_SECONDS; second < to; second++) {
      const { facts, status, sample } = twin.observe(second);
      const { host, gpus } = rowsOf(facts, sample);
      verdicts.mark(facts, status, gpus);
      if (second < from) continue;
      minute ??= new Minute(0, { ...stamp, second });
      minute.add({ stamp: { ...stamp, second }, host, gpus, events: [] });
      if (second + 1 < to && (second + 1) % SECONDS_PER_BLOCK !== 0) continue;
      yield minute;
      minute = null;
    }
  }

  /** Newest first, so that the charts that people open first are full first. */
  private async fillHistory(): Promise<void> {
    const { spool, link } = this.reporter;
    const { latest, stretches } = spool.timeline.state;
    if (!latest) return;
    const end = (stretches[0]?.first ?? latest.second) + (stretches[0]?.shift ?? 0);
    const start = end - this.surroundings.historyMinutes * SECONDS_PER_BLOCK;
    for (let to = end; to > start && !this.hasEnded; ) {
      const from = Math.max(start, (minuteOf(to - 1) - MINUTES_PER_UPLOAD + 1) * SECONDS_PER_BLOCK);
      for (const minute of this.pastMinutes({ ...latest, offset: 0 }, from, to)) {
        spool.keep([minute]);
        await yieldTurn();
      }
      to = from;
      await link.upload();
      while (!link.isUp && !this.hasEnded) await sleep(1000);
    }
    await link.upload();
    if (this.host.plan.fault === "offline") {
      // Long enough for a live frame, so that the host has last values to show.
      await sleep(2000);
      this.stop();
    }
  }
}
