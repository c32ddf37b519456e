import { type GpuFacts, type GpuState, type HostFacts, limits } from "@warpwatch/model";
import { nvmlStatus } from "../../addon/nvml";
import type { Collection, GpuCollector } from "../collector";
import type { DriverGate } from "../driver-survey";
import { askLanes, type Request } from "../lanes";
import type { Xid } from "../sampler";
import { andThen, type Rhythm, type Soon, type Tick } from "../timing";
import { Bus } from "./bus";
import { diagnose, healthy, released, resting, silent, starting } from "./diagnosis";
import { Driver } from "./driver";
import { Roster } from "./roster";
import { Slot } from "./slot";

/** How long the driver may fail for every GPU before a new process is the better hope. */
const PATIENCE_SECONDS = 15;
const NO_DRIVER: Partial<HostFacts> = {};

export interface NvidiaOptions {
  root: string;
  machineKey: string;
  knownGpus: GpuFacts[];
  knownDriver: Partial<HostFacts>;
  releasedUntil: number;
  /** Only where the kernel log cannot be read, so that no Xid is heard twice. */
  wantsXids?: boolean;
  rhythm: Rhythm;
}

type Source = Collection["source"];

/** NVIDIA's GPUs, through NVML. */
export class NvidiaCollector implements GpuCollector, DriverGate {
  readonly name = "nvml";

  private readonly driver = new Driver();
  private readonly bus: Bus;
  private readonly roster: Roster;
  /** Every slot ever opened. They are used again, so that threads cannot pile up. */
  private readonly opened: Slot[] = [];
  private releasedUntil: number;
  private hasAskedDriver = false;
  private slots: Slot[] = [];
  private failingSince: number | null = null;
  private now = 0;

  constructor(private readonly options: NvidiaOptions) {
    this.driver.hostFacts = options.knownDriver;
    this.releasedUntil = options.releasedUntil;
    this.bus = new Bus(options.root, options.rhythm.factSeconds);
    const known = options.knownGpus.filter(({ vendor }) => vendor === "nvidia");
    this.roster = new Roster(known, this.bus, options.machineKey);
  }

  collect(tick: Tick): Soon<Collection> {
    const { now } = tick;
    this.now = now;
    this.bus.look(now);
    if (this.isReleased())
      return { source: released, gpus: this.roster.list([], "ok", false), hostFacts: this.driver.hostFacts };

    this.hasAskedDriver = true;
    this.driver.takeAnswer(now);
    for (const slot of this.opened) slot.begin(now);
    const isResting = this.shouldRest();
    return andThen(isResting ? this.letGo(tick) : this.sample(tick), () => this.conclude(now, isResting));
  }

  releaseFor(seconds: number): boolean {
    if (!this.hasAskedDriver) this.releasedUntil = this.now + seconds;
    return !this.hasAskedDriver;
  }

  isReleased(): boolean {
    return !this.hasAskedDriver && this.now < this.releasedUntil;
  }

  needsNewProcess(): boolean {
    return this.failingSince !== null && this.now - this.failingSince >= PATIENCE_SECONDS;
  }

  isStuck(): boolean {
    return this.driver.isStuck() || this.opened.some((slot) => slot.isStuck());
  }

  isWaiting(): boolean {
    // An answer that has come, and is not taken yet, has listed no GPU either.
    const isAsked = this.driver.silentSeconds(this.now) !== null;
    const isStarting = !this.driver.isOpen && isAsked && !this.isDriverHung(this.now);
    return isStarting || this.slots.some((slot) => slot.isWaiting(this.now));
  }

  whyLeftAlone(): string | null {
    if (this.isReleased()) return "the NVIDIA driver is released";
    if (this.isDriverHung(this.now)) return "the NVIDIA driver does not answer";
    return this.bus.isAllAwake() ? null : "a GPU is left to sleep";
  }

  close(): void {
    this.driver.close();
    for (const slot of this.opened) slot.close();
  }

  private conclude(now: number, isResting: boolean): Collection {
    for (const slot of this.slots) slot.end(!isResting && this.isWanted(slot));

    const source = isResting ? resting : this.diagnose(now);
    const gpus = this.list(source, now);
    for (const report of gpus) this.bus.at(report.facts.pciAddress)?.note(report, now);

    const isFailing = source.state === "failed" || this.allFail();
    this.failingSince = isFailing && !gpus.some(({ readings }) => readings) ? (this.failingSince ?? now) : null;
    const hostFacts = source.state === "absent" ? NO_DRIVER : this.driver.hostFacts;
    return { source, gpus, hostFacts, xids: this.takeXids() };
  }

  private takeXids(): Xid[] | undefined {
    if (!this.opened.some(({ hearsXids }) => hearsXids)) return undefined;
    return this.opened.flatMap(({ xids }) => xids.splice(0));
  }

  private isWanted(slot: Slot): boolean {
    return !this.bus.isLeftAlone(slot.facts?.pciAddress);
  }

  /** Initialising NVML wakes every GPU, and an open NVML can keep them awake. */
  private shouldRest(): boolean {
    const allRest = !this.bus.isAllAwake() && this.bus.all().every(({ phase }) => phase !== "awake");
    return allRest && !this.slots.some((slot) => this.isWanted(slot));
  }

  private async letGo(tick: Tick): Promise<void> {
    if (!this.driver.isOpen || this.isStuck()) return;
    await this.ask(
      this.slots.flatMap((slot) => slot.detach(tick.now)),
      tick,
    );
    if (!this.isStuck()) await this.ask(this.driver.shutDown(tick.now), tick);
  }

  private sample(tick: Tick): Soon<void> {
    this.followCount();
    const isSteady = this.driver.isOpen && this.slots.every(({ isIdentified }) => isIdentified);
    return andThen(isSteady ? undefined : this.identify(tick), () => {
      const requests = this.driver.survey(tick.now);
      const { wantsXids = false } = this.options;
      for (const slot of this.slots) if (this.isWanted(slot)) requests.push(...slot.sample(tick.now, wantsXids));
      return this.ask(requests, tick);
    });
  }

  /** After a start, a change or a fault. It gets part of the time, so that one silent GPU leaves the others theirs. */
  private async identify({ now, deadline }: Tick): Promise<void> {
    const early = { now, deadline: (performance.now() + deadline) / 2 };
    if (!this.driver.isOpen) await this.ask(this.driver.survey(now), early);
    const identities = this.slots.filter((slot) => this.isWanted(slot)).flatMap((slot) => slot.identify(now));
    await this.ask(identities, early);
  }

  private ask(requests: Request[], { now, deadline }: Tick): Soon<void> {
    return andThen(askLanes(requests, deadline), () => {
      for (const slot of this.slots) slot.takeAnswer(now);
      this.driver.takeAnswer(now);
      this.followCount();
    });
  }

  private followCount(): void {
    const count = Math.min(this.driver.count, limits.gpusPerHost);
    if (count === this.slots.length) return;
    while (this.opened.length < count) this.opened.push(new Slot(this.opened.length, this.options));
    this.slots = this.opened.slice(0, count);
    for (const slot of this.opened) slot.isIdentified = false;
    this.bus.rescan();
  }

  private allFail(): boolean {
    return this.slots.length > 0 && this.slots.every(({ fault }) => fault !== null);
  }

  private isDriverHung(now: number): boolean {
    return (this.driver.silentSeconds(now) ?? -1) >= this.options.rhythm.startSeconds;
  }

  private diagnose(now: number): Source {
    if (this.isDriverHung(now)) return silent;
    // Lost GPUs speak for themselves. Any other error from all of them is the driver's.
    const status = this.allFail() ? this.slots.find(({ fault }) => fault !== nvmlStatus.gpuIsLost)?.fault : null;
    const failure = this.driver.failure ?? (status ? { status } : null);
    if (failure) return diagnose(failure, this.options.root, this.bus.all().length > 0);
    return this.driver.isOpen ? healthy : starting;
  }

  private list(source: Source, now: number): Collection["gpus"] {
    // A GPU that a cgroup hides from this process is not this agent's to report.
    const visible = this.slots.filter(({ facts, fault }) => facts || fault !== nvmlStatus.noPermission);
    const sightings = visible.map((slot) => ({ index: slot.index, state: slot.state(now), report: slot.report(now) }));
    let unseen: GpuState = source.state === "hung" ? "hung" : "lost";
    if (source === starting || source === resting) unseen = "ok";
    return this.roster.list(sightings, unseen, source === healthy || source.state === "absent");
  }
}
