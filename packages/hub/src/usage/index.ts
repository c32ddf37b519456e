import { type Labels, type ModelRates, type Rates, ratesSchema, type UsageReport, usageLimits } from "@warpwatch/model";
import type { Period, Store } from "@warpwatch/store";
import type { Fleet } from "../fleet/fleet";
import { isoOfSecond } from "../fleet/views";
import type { HistoryService } from "../history";
import { naturalOrder } from "../http/paging";
import type { Log } from "../log";
import type { Notifications } from "../notifications";
import { type Repeating, repeat } from "../repeat";
import { WeeklyMail } from "./mail";
import { reportOf, type Stay } from "./report";

interface Parts {
  store: Store;
  log: Log;
  hubId: string;
  fleet: Fleet;
  history: HistoryService;
  notifications: Notifications;
}

const RATES_KEY = "usage-rates";
const UPKEEP_SECONDS = 30;
const LEASE = { name: "usage", seconds: 90 };
/** A part is what tells a resend, so it outlives the age at which one is refused, whatever the hubs' clocks. */
const PARTS_MARGIN_SECONDS = 3600;

/** Reports of where GPU time went. docs/usage.md has the rules. */
export class Usage {
  readonly mail: WeeklyMail;
  private upkeep: Repeating | undefined;

  constructor(private readonly parts: Parts) {
    this.mail = new WeeklyMail(parts.store.prisma, parts.notifications, (period, by) => this.report(period, by));
  }

  start(): void {
    this.upkeep = repeat("expire and mail usage", UPKEEP_SECONDS, this.parts.log, () => this.keepUp());
  }

  async stop(): Promise<void> {
    await this.upkeep?.stop();
  }

  async report(asked: Period, by: string): Promise<UsageReport> {
    const { store, history } = this.parts;
    const { now, oldestSample, oldestEvent } = history.bounds();
    const { stretchSeconds, deliverySeconds } = usageLimits;
    const complete = Math.floor((now - deliverySeconds) / stretchSeconds) * stretchSeconds;
    const from = Math.max(asked.from, Math.ceil(oldestEvent));
    const settled = { from, to: Math.min(asked.to, complete) };
    // One query at a time, so that a report holds one connection of the pool.
    const totals = await store.usage.totals(settled, oldestSample, by === "user");
    const recent = await store.usage.totals(
      { from: Math.max(from, complete), to: asked.to },
      oldestSample,
      by === "user",
    );
    const stays = await this.stays();
    const { currency, rates } = await this.rates();
    const hostRows = await store.prisma.host.findMany({ select: { id: true, name: true, labels: true } });
    const hosts = new Map(hostRows.map(({ id, name, labels }) => [id, { name, labels: labels as Labels }]));
    return {
      from: isoOfSecond(asked.from),
      to: isoOfSecond(asked.to),
      completeThrough: isoOfSecond(Math.min(complete, asked.to)),
      by,
      currency,
      ...reportOf({ hosts, rates, settled, totals, recent, stays }, by),
      next: null,
    };
  }

  async modelRates(): Promise<ModelRates> {
    const { store, fleet } = this.parts;
    const [rates, used] = await Promise.all([this.rates(), store.prisma.usageGpu.groupBy({ by: ["model"] })]);
    const inService = fleet.hostsInService().flatMap((host) => fleet.gpusOf(host).map(({ name }) => name));
    const models = new Set([...inService, ...[...used, ...rates.rates].map(({ model }) => model)]);
    return { ...rates, models: [...models].sort(naturalOrder) };
  }

  async setRates(value: Rates): Promise<void> {
    const key = RATES_KEY;
    await this.parts.store.prisma.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
  }

  private async rates(): Promise<Rates> {
    const row = await this.parts.store.prisma.setting.findUnique({ where: { key: RATES_KEY } });
    return ratesSchema.parse(row?.value ?? { rates: [] });
  }

  /** A GPU that a host in service still has is expected to report; any other was until its last part. */
  private async stays(): Promise<Stay[]> {
    const { store, fleet } = this.parts;
    const present = new Set(
      fleet.hostsInService().flatMap((host) => fleet.gpusOf(host).map(({ id }) => `${host.row.id} ${id}`)),
    );
    return (await store.prisma.usageGpu.findMany()).map(({ hostId, gpuId, model, fromSecond, toSecond }) => ({
      hostId,
      model,
      from: Number(fromSecond),
      to: present.has(`${hostId} ${gpuId}`) ? Number.POSITIVE_INFINITY : Number(toSecond),
    }));
  }

  private async keepUp(): Promise<void> {
    const { store, history, hubId } = this.parts;
    if (!(await store.leases.hold(LEASE.name, hubId, LEASE.seconds))) return;
    const { oldestSample, oldestEvent } = history.bounds();
    await this.mail.sendIfDue(new Date());
    await store.usage.expire(Math.floor(oldestSample) - PARTS_MARGIN_SECONDS, Math.floor(oldestEvent));
  }
}
