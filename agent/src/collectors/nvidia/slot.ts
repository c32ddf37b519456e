import { uptime } from "node:os";
import type { GpuFacts, GpuState, PcieLink } from "@warpwatch/model";
import { type Lane, loadAddon } from "../../addon";
import type { GpuAnswer, GpuQuestion, NvmlIdentity, NvmlLoads, NvmlReadings } from "../../addon/nvml";
import { keepIfSame } from "../changes";
import { type GpuReport, withoutReadings } from "../collector";
import { GpuHealthRecord } from "../health/gpu";
import type { Request } from "../lanes";
import type { Xid } from "../sampler";
import { Chore, type Rhythm } from "../timing";
import { withMaxClocks } from "./design";
import { healthIn, isOn, withSettings } from "./health";
import { keepingLoads, LoadRounds, withLoads } from "./loads";
import { NvlinkTraffic } from "./nvlink-traffic";
import { identityFacts, linkOf, occupancyOf, recalled, withFacts, withMigMode } from "./records";

/** One late answer is a busy host; the second in a row is a hung GPU. */
const MISSES_WHEN_HUNG = 2;
/** A slow read that is this late is still no older than its rhythm allows. Asking again would only be late again. */
const RECENT_SECONDS = 2.5;
/** Without GPM, measuring PCIe traffic takes the driver 42 ms. */
const PCIE_SECONDS = 5;
/** The processes' loads are asked for with every third list of them, at most. */
const LISTS_PER_LOADS = 3;
/** And the settings with every sixth: they cost over 2 ms of CPU. */
const LISTS_PER_SETTINGS = 6;

type Occupancy = ReturnType<typeof occupancyOf>;

/** What a late answer still says. Changes of health are told only once, so they are always kept. */
function stillTrue(answer: GpuAnswer, ageSeconds: number): GpuAnswer {
  const { sample, nvlinkTraffic, tenants, loads, link, pcie, ...lasting } = answer;
  return ageSeconds < RECENT_SECONDS ? { ...lasting, tenants, loads, link, pcie } : lasting;
}

/** Whichever GPU has one of NVML's indexes, and the thread that asks it. */
export class Slot {
  /** Null until the GPU has given its identity, and once it stops answering. */
  facts: GpuFacts | null = null;
  /** NVML's return code, while the GPU fails. */
  fault: number | null = null;
  /** False when the GPU must be asked who it is before anything else. */
  isIdentified = false;
  /** From NVML, until the collector takes them. */
  readonly xids: Xid[] = [];
  hearsXids = false;

  private readonly lane: Lane<GpuAnswer>;
  private readonly chores: Record<"facts" | "tenants" | "settings" | "pcie", Chore> & { loads: LoadRounds };
  private readonly nvlinkTraffic = new NvlinkTraffic();
  private health = new GpuHealthRecord();
  private wasAskedSettings = false;
  private uuid?: string;
  private readings: NvmlReadings | null = null;
  private pcie?: NvmlReadings;
  private lacksPcie = false;
  private occupancy?: Occupancy;
  private pcieLink: PcieLink | null = null;
  private hasMaxClocks = false;
  private askedAt: number | null = null;
  private isLate = false;
  private misses = 0;

  constructor(
    readonly index: number,
    private readonly options: { root: string; machineKey: string; knownGpus: GpuFacts[]; rhythm: Rhythm },
  ) {
    this.lane = loadAddon().openNvmlGpuLane(index);
    const { factSeconds, processSeconds } = options.rhythm;
    this.chores = {
      facts: new Chore(factSeconds),
      tenants: new Chore(processSeconds),
      settings: new Chore(LISTS_PER_SETTINGS * processSeconds),
      loads: new LoadRounds(LISTS_PER_LOADS * processSeconds),
      pcie: new Chore(PCIE_SECONDS),
    };
  }

  /** Starts a second. */
  begin(now: number): void {
    this.readings = null;
    this.isLate = this.askedAt !== null;
    this.takeAnswer(now);
  }

  identify(now: number): Request[] {
    return this.isIdentified ? [] : this.ask(["identity"], now);
  }

  sample(now: number, wantsXids: boolean): Request[] {
    if (!this.isIdentified || this.askedAt !== null) return [];
    const { facts, tenants, settings, loads, pcie } = this.chores;
    const question: GpuQuestion[] = ["sample"];
    if (facts.isDue(now)) question.push("facts", "defaults");
    if (facts.isDue(now) && !this.hasMaxClocks) question.push("maxClocks");
    if (tenants.isDue(now)) question.push("tenants", "link", "errors");
    this.wasAskedSettings = settings.claim(now);
    if (this.wasAskedSettings) question.push("settings");
    if (facts.isDue(now) || (this.wasAskedSettings && this.facts?.nvlinkCount)) question.push("nvlinks");
    const mayNeedLicence = this.health.value.vgpuLicence !== "not-needed";
    if (facts.isDue(now) || (this.wasAskedSettings && mayNeedLicence)) question.push("licence");
    if (tenants.isDue(now) && wantsXids) question.push("xids");
    if (tenants.isDue(now) && loads.claim(now, this.occupancy?.tenants ?? [])) question.push("loads");
    if (this.lacksPcie && !this.facts?.memoryShared && pcie.isDue(now)) question.push("pcie");
    if (this.nvlinkTraffic.claim(now)) question.push("nvlinkTraffic");
    return this.ask(question, now);
  }

  detach(now: number): Request[] {
    this.isIdentified = false;
    return this.ask(["detach"], now);
  }

  /** A sample that was asked for in an earlier second is thrown away, whenever it comes. */
  takeAnswer(now: number): void {
    if (this.askedAt === null) return;
    const answer = this.lane.take();
    if (!answer) return;
    this.absorb(this.isLate ? stillTrue(answer, now - this.askedAt) : answer, now);
    this.isLate = false;
  }

  /** Ends a second. One in which a GPU that was to be sampled gave nothing is a miss. */
  end(wasWanted: boolean): void {
    const missed = this.askedAt !== null || (wasWanted && !this.readings && this.fault === null);
    this.misses = missed ? this.misses + 1 : 0;
    if (this.readings || this.misses === 1) return;
    this.occupancy = this.pcie = undefined;
    this.chores.tenants.reset();
  }

  state(now: number): GpuState {
    if (this.fault !== null) return "lost";
    // A GPU without persistence mode starts up on its first call.
    const isStarting = !this.isIdentified && now - (this.askedAt ?? now) < this.options.rhythm.startSeconds;
    return this.misses >= MISSES_WHEN_HUNG && !isStarting ? "hung" : "ok";
  }

  /** True when it has missed a second, and is not yet called hung. */
  isWaiting(now: number): boolean {
    return this.misses > 0 && this.state(now) === "ok";
  }

  report(now: number): GpuReport | null {
    if (!this.facts) return null;
    const readings = this.readings && this.pcie ? { ...this.pcie, ...this.readings } : this.readings;
    const report = withoutReadings(this.facts, this.state(now));
    report.readings = readings;
    if (!this.occupancy) return report;
    report.tenants = this.occupancy.tenants;
    report.migInstances = this.occupancy.migInstances;
    report.pcieLink = this.pcieLink;
    report.health = this.health.value;
    return report;
  }

  isStuck(): boolean {
    return this.askedAt !== null && this.lane.isBusy();
  }

  close(): void {
    this.lane.close();
  }

  private ask(question: GpuQuestion[], now: number): Request[] {
    if (this.askedAt !== null) return [];
    this.askedAt = now;
    return [{ lane: this.lane, question }];
  }

  private absorb(answer: GpuAnswer, now: number): void {
    const { identity, sample, facts, maxClocks, tenants, loads, link, pcie, xids } = answer;
    this.askedAt = null;
    if (xids !== undefined) this.hearsXids = xids !== null;
    for (const xid of xids ?? []) {
      const { id: gpuId = null, pciAddress = null } = this.facts ?? {};
      this.xids.push({ xid, gpuId, pciAddress, pid: null, message: null, uptimeSeconds: uptime() });
    }
    if (identity) this.absorbIdentity(identity);
    if (answer.nvlinkTraffic) this.nvlinkTraffic.take(answer.nvlinkTraffic, now);
    if (sample) this.absorbSample(sample);
    if (!this.isIdentified || !this.facts) return;
    if (answer.defaults ?? answer.errors ?? answer.settings ?? answer.nvlinks ?? answer.licence) {
      const { uncorrectedErrors } = this.health.value;
      this.facts = keepIfSame(this.facts, withSettings(this.facts, answer));
      this.health.learn(healthIn(answer));
      // Such an error can retire a page, which is read with the settings.
      if (!this.wasAskedSettings && this.health.value.uncorrectedErrors !== uncorrectedErrors)
        this.chores.settings.reset();
    }
    if (this.wasAskedSettings) this.health.countReplays(now);
    if (tenants) {
      this.occupancy = keepIfSame(this.occupancy, this.loaded(occupancyOf(tenants), loads));
      this.facts = withMigMode(this.facts, tenants);
      this.health.learn({ migEnabledPending: isOn(tenants.pendingMigMode) });
      this.chores.tenants.done(now);
    }
    if (facts && facts.status === undefined) {
      this.facts = withFacts(this.facts, facts, this.options.root);
      this.chores.facts.done(now);
    }
    if (maxClocks && maxClocks.status === undefined) {
      this.facts = withMaxClocks(this.facts, maxClocks);
      this.hasMaxClocks = true;
    }
    if (link) this.pcieLink = keepIfSame(this.pcieLink, linkOf(this.facts, link, this.options.root));
    if (pcie) {
      this.pcie = pcie;
      this.chores.pcie.done(now);
    }
  }

  private loaded(fresh: Occupancy, loads: NvmlLoads | undefined): Occupancy {
    if (!fresh.tenants) return fresh;
    const tenants = keepingLoads(fresh.tenants, this.occupancy?.tenants ?? []);
    return { ...fresh, tenants: loads ? withLoads(tenants, loads, this.readings?.utilizationPercent === 0) : tenants };
  }

  private absorbIdentity(identity: NvmlIdentity): void {
    this.isIdentified = identity.status === undefined;
    if (identity.status !== undefined) this.fault = identity.status;
    // A lost GPU may still give what the driver has cached.
    if (!this.isIdentified && identity.uuid === undefined) {
      this.facts = null;
      return;
    }
    const fresh = identityFacts(identity, this.index, this.options.machineKey);
    if (fresh.id !== this.facts?.id) this.facts = recalled(fresh, this.options.knownGpus);
    else if (this.isIdentified) this.facts = { ...this.facts, name: fresh.name, pciAddress: fresh.pciAddress };
    this.uuid = identity.uuid;
    this.hasMaxClocks = this.wasAskedSettings = false;
    this.health = new GpuHealthRecord();
    this.occupancy = this.pcie = undefined;
    for (const chore of [...Object.values(this.chores), this.nvlinkTraffic]) chore.reset();
  }

  private absorbSample(sample: NvmlReadings): void {
    this.fault = sample.status ?? null;
    const isAnother = sample.uuid !== undefined && sample.uuid !== this.uuid;
    if (isAnother || this.fault !== null) {
      this.isIdentified = false;
      return;
    }
    this.readings = sample;
    sample.nvlinkBytesPerSecond = this.nvlinkTraffic.bytesPerSecond;
    this.chores.loads.note(sample.utilizationPercent);
    this.lacksPcie = sample.pcieRxBytesPerSecond === undefined;
    if (!this.lacksPcie) this.pcie = undefined;
  }
}
