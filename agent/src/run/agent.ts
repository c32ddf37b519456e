import { messageOf, nameProblem, UserError, type Welcome } from "@warpwatch/model";
import { loadAddon } from "../addon";
import { endChildren } from "../children";
import type { Moment } from "../clock";
import { type HostSampler, hardwareIds, type Observation, openSampler } from "../collectors";
import { type HubAddress, RefusedError } from "../link";
import { type Exporter, serveMetrics } from "../metrics";
import { Notices } from "../notices";
import { runProbe } from "../probes";
import { Reporter } from "../reporter";
import { HostLookout, RunExecutor, taskFile } from "../runs";
import { SpoolFolder } from "../spool";
import { AgentState, type Machine, readMachine, type Saved } from "../state";
import { LoneWatch, type Watching } from "./lone-watch";
import { OwnHealth } from "./own-health";
import { NO_RELEASE, type Release, secondsLeft, withHubRequest } from "./release";
import { type Handover, nextAttempt, restart, takeHandover } from "./restart";
import type { AgentSettings } from "./settings";
import { hearSignals, type Signals } from "./signals";
import { readToken, tokenToHandOver } from "./token";

const TRIM_SECONDS = { first: 10, mostApart: 600 };

/** Runs until the process exits or is replaced. Throws a UserError when it cannot go on. */
export async function runAgent(settings: AgentSettings): Promise<never> {
  const handover = takeHandover();
  if (!handover && !settings.enrolOnly) restart({ attempts: 0 }, tokenToHandOver(settings));
  const signals = hearSignals();
  const machine = readMachine(settings.root, settings.name);
  const problem = nameProblem(machine.name);
  if (problem) throw new UserError(`The host's name ${problem}. Give another with --name.`);
  const state = await AgentState.open(settings.stateFolder, machine);
  return new Agent(settings, handover ?? { attempts: 0 }, machine, state, signals).run();
}

class Agent {
  private readonly notices: Notices;
  private readonly token: string | null;
  private readonly sampler: HostSampler;
  private reporter: Reporter | LoneWatch | null = null;
  private exporter: Exporter | null = null;
  /** What follows once the reporter has stopped. Null is the end. */
  private successor: Handover | null = null;
  private trimAt = TRIM_SECONDS.first;
  private release: Release;
  private isEnding = false;

  constructor(
    private readonly settings: AgentSettings,
    private readonly handover: Handover,
    private readonly machine: Machine,
    private readonly state: AgentState,
    private readonly signals: Signals,
  ) {
    this.notices = new Notices(settings.enrolOnly ? () => {} : console.error);
    this.token = readToken(settings, state.saved.hostId !== null);
    const { health } = state.saved;
    const lastXid = settings.hub && new SpoolFolder(state.spoolPath, settings.spoolBytes).lastXid();
    const ownHealth = new OwnHealth();
    this.release = handover.release ?? NO_RELEASE;
    this.sampler = openSampler({
      root: settings.root,
      binaries: settings.binaries,
      exemptChecks: settings.exemptChecks,
      machineKey: state.key,
      knownGpus: state.saved.knownGpus,
      knownDrivers: state.saved.knownDrivers,
      healthMemory: health?.bootId === machine.bootId ? health : health && { ...health, errors: undefined },
      ownHealth: () =>
        this.reporter instanceof Reporter ? ownHealth.read(this.reporter.spool, this.now()) : undefined,
      releaseSeconds: secondsLeft(this.release, this.now().bootSeconds),
      xidsAfterSeconds: lastXid?.bootId === machine.bootId ? lastXid.uptimeSeconds : -1,
    });
  }

  async run(): Promise<never> {
    this.listen();
    const { metricsAddress: address, labels, enrolOnly } = this.settings;
    if (address && !enrolOnly) this.exporter = await serveMetrics({ address, name: this.machine.name, labels });
    await this.report().catch(async (error) => {
      if (!this.canEnrolAsItself(error)) throw error;
      this.notices.say(`This is a clone of ${this.state.saved.machine.name}. Enrolling it as ${this.machine.name}.`);
      await this.state.startAfresh(this.machine);
      await this.report();
    });
    await Promise.all([this.remember({}), endChildren()]);
    // Lets a SIGTERM that came meanwhile be heard, since a new process would forget it.
    await new Promise(setImmediate);
    if (this.successor && !this.isEnding) restart(this.successor, this.settings.token);
    this.sampler.close();
    process.exit(0);
  }

  private now(): Moment {
    return { bootId: this.machine.bootId, bootSeconds: loadAddon().bootSeconds(), wallSeconds: Date.now() / 1000 };
  }

  private listen(): void {
    const end = (): void => this.end();
    process.on("SIGTERM", end).on("SIGINT", end);
    if (this.settings.exitWithStdin) process.stdin.on("end", end).on("error", end).resume();
  }

  private end(): void {
    this.isEnding = true;
    this.reporter?.stop();
  }

  private async report(): Promise<void> {
    if (this.isEnding) return;
    const { settings, sampler } = this;
    const watching: Watching = {
      observe: () => sampler.observe(),
      onChange: (observation) => this.rememberGpus(observation),
      onSample: (observation) => {
        this.exporter?.take(observation);
        this.considerTrim();
        this.considerRestart();
      },
    };
    this.reporter = settings.hub ? this.reporterTo(settings.hub, watching) : new LoneWatch(watching);
    await this.reporter.run();
  }

  private reporterTo(hub: HubAddress, watching: Watching): Reporter {
    const { settings, machine, state, sampler } = this;
    return new Reporter({
      ...watching,
      hub,
      once: settings.enrolOnly,
      key: state.key,
      folder: new SpoolFolder(state.spoolPath, settings.spoolBytes),
      notices: this.notices,
      gpuStates: state.saved.gpuStates,
      runs: new RunExecutor({
        runProbe: (job, options) => runProbe(job, { ...options, root: settings.root }),
        notices: this.notices,
        bootId: machine.bootId,
        store: taskFile(state.runsPath),
        lookout: new HostLookout(settings.root),
        policy: settings.probePolicy,
      }),
      now: () => this.now(),
      // A reimaged host may be known only by its GPUs.
      isKnown: () => !sampler.isWaiting(),
      credentials: ({ facts }) => ({
        secret: state.saved.secret,
        enrolmentToken: this.token,
        name: machine.name,
        labels: settings.labels,
        hardware: hardwareIds(settings.root, facts),
        bootId: machine.bootId,
        simulated: false,
      }),
      onWelcome: (welcome) => this.takeWelcome(welcome),
      onRelease: (seconds) => {
        this.release = withHubRequest(this.release, seconds, this.now().bootSeconds);
      },
    });
  }

  /** Under the original's name it could only be refused again, and it may be the original. */
  private canEnrolAsItself(error: unknown): boolean {
    const isClone = error instanceof RefusedError && error.refusal.code === "clone";
    return isClone && this.token !== null && this.machine.name !== this.state.saved.machine.name;
  }

  private takeWelcome({ hostId }: Welcome): void {
    void this.remember({ hostId, machine: this.machine });
    if (!this.settings.enrolOnly) return;
    console.log(`Enrolled as ${this.machine.name}.`);
    this.end();
  }

  private rememberGpus({ facts, status }: Observation): void {
    const gpuStates = Object.fromEntries(status.gpus.map(({ id, state }) => [id, state]));
    const { driverVersion, cudaVersion } = facts.host;
    const knownDrivers = { nvidia: { driverVersion, cudaVersion }, opencl: facts.opencl };
    const memory = this.sampler.healthMemory();
    const health = memory && { ...memory, bootId: this.machine.bootId };
    void this.remember({ knownGpus: facts.gpus, knownDrivers, gpuStates, health });
  }

  private remember(change: Partial<Saved>): Promise<void> {
    return this.state
      .update(change)
      .catch((error) =>
        this.notices.raise("state", `Cannot save the agent's state: ${messageOf(error)}`, "unwritable"),
      );
  }

  /** Compiling, most of all at the start, leaves megabytes in malloc that it would never hand back. */
  private considerTrim(): void {
    const uptime = performance.now() / 1000;
    if (uptime < this.trimAt) return;
    this.trimAt = uptime + Math.min(uptime, TRIM_SECONDS.mostApart);
    loadAddon().trimMemory();
  }

  /** For how long a new process has to release the driver. 0 when none is needed, as while it is released already. */
  private followRelease(): number {
    const { signals, settings } = this;
    if (this.release === NO_RELEASE && !signals.wantsRelease) return 0;
    const now = this.now().bootSeconds;
    // A signal's time starts when it can be obeyed.
    if (signals.wantsRelease) this.release = { ...this.release, bySignal: now + settings.releaseSeconds };
    const seconds = secondsLeft(this.release, now);
    if (seconds === 0) this.release = NO_RELEASE;
    if (!this.sampler.releaseFor(seconds)) return Math.round(seconds);
    signals.wantsRelease = false;
    return 0;
  }

  /** Called just after a sample, so that the next process is up in time for the next one. */
  private considerRestart(): void {
    const { sampler, notices, settings } = this;
    if (settings.enrolOnly) return;
    const releaseSeconds = this.followRelease();
    if (releaseSeconds === 0 && !sampler.needsNewProcess()) return;
    if (sampler.isStuck()) {
      notices.raise("stuck", "The driver can be released only when the call that is stuck in it returns.");
      return;
    }
    const { release } = this;
    this.successor = releaseSeconds > 0 ? { attempts: 0, release } : nextAttempt(this.handover, process.uptime());
    if (!this.successor) return;
    notices.say(
      releaseSeconds > 0 ? `Releasing the driver for ${releaseSeconds} s.` : "Restarting to reach the driver again.",
    );
    // The next process sends the open minute, so nothing waits for the hub.
    const why = `The agent ${releaseSeconds > 0 ? "released the driver" : "restarted"} during a probe.`;
    this.reporter?.stop({ waitForHub: false, why });
  }
}
