import type { GpuFacts } from "@warpwatch/model";
import { type Collection, type GpuCollector, type GpuReport, withoutReadings } from "../collector";
import { derivedGpuId } from "../hardware";
import { askLanes, type Request } from "../lanes";
import { pciGpus } from "../pci";
import { Chore, type Soon, type Tick } from "../timing";
import { Card, type CardOptions } from "./card";
import { Holders } from "./holders";
import { drivers, type Listing, listCards } from "./listing";

const LISTING_SECONDS = 30;
/** Quicker than other lists of processes, since an Intel GPU's load is the sum of its clients'. */
const CLIENT_SECONDS = 3;
const PCI_VENDORS = ["0x1002", "0x8086"];

const noFacts = {};
const present: Collection["source"] = { state: "ok", detail: null };
const nothing: Collection = {
  source: { state: "absent", detail: "No GPU is driven by amdgpu, radeon, i915 or xe." },
  gpus: [],
  hostFacts: noFacts,
};

const isSameCard = (a: Listing, b: Listing): boolean => JSON.stringify(a) === JSON.stringify(b);

/** AMD's and Intel's GPUs, through sysfs and /proc. */
export class DrmCollector implements GpuCollector {
  readonly name = "drm";

  private readonly holders: Holders;
  private readonly listings = new Chore(LISTING_SECONDS);
  private readonly secondLooks: Chore;
  private cards: Card[] = [];
  /** GPUs that were known, and that no card now stands for. */
  private missing: GpuFacts[];
  private readonly seenHere = new Set<string | null>();

  constructor(private readonly options: CardOptions & { knownGpus: GpuFacts[] }) {
    this.holders = new Holders(options.root, Math.min(options.rhythm.processSeconds, CLIENT_SECONDS));
    this.secondLooks = new Chore(options.rhythm.factSeconds);
    this.missing = options.knownGpus.filter(({ vendor }) => vendor !== "nvidia");
  }

  collect(tick: Tick): Soon<Collection> {
    const hasNoCards = this.cards.length + this.missing.length === 0 && !this.listings.isDue(tick.now);
    return hasNoCards ? nothing : this.askCards(tick);
  }

  private async askCards({ now, deadline }: Tick): Promise<Collection> {
    if (this.secondLooks.claim(now)) for (const card of this.cards) card.lookAgain();
    if (this.listings.claim(now)) this.relist();
    const { cards, holders } = this;
    for (const card of cards) card.begin(now);
    holders.takeAnswer(now);

    // Only a new card needs the first round. It gets part of the time, so that a silent one leaves the others theirs.
    const identities = cards.flatMap((card) => card.identify(now));
    await this.ask(identities, (performance.now() + deadline) / 2);
    await this.ask([...cards.flatMap((card) => card.sample(now)), ...holders.ask(cards, now)], deadline);
    holders.takeAnswer(now);

    const reports = cards.flatMap((card) => card.end(now, holders.hidden) ?? []);
    const gpus = this.distinct([...reports, ...this.missing.map((facts) => withoutReadings(facts, "lost"))]);
    return cards.length + gpus.length === 0 ? nothing : { source: present, gpus, hostFacts: noFacts };
  }

  isStuck(): boolean {
    return this.holders.isStuck() || this.cards.some((card) => card.isStuck());
  }

  isWaiting(): boolean {
    return this.holders.isWaiting() || this.cards.some((card) => card.isWaiting());
  }

  close(): void {
    this.holders.close();
    for (const card of this.cards) card.close();
  }

  private async ask(requests: Request[], deadline: number): Promise<void> {
    await askLanes(requests, deadline);
    for (const card of this.cards) card.takeAnswer();
  }

  private relist(): void {
    const listings = listCards(this.options.root).sort((a, b) => a.address.localeCompare(b.address));
    const gone = this.cards.filter((card) => !listings.some((listing) => isSameCard(listing, card.listing)));
    for (const card of gone) card.close();
    const earlier = [...gone.map(({ facts }) => facts), ...this.missing];
    const earlierAt = (address: string): GpuFacts | undefined => earlier.find((gpu) => gpu.pciAddress === address);
    this.cards = listings.map(
      (listing) =>
        this.cards.find((card) => isSameCard(listing, card.listing)) ??
        new Card(listing, this.options, earlierAt(listing.address)),
    );
    // A driver that was loaded again has numbered its sensors anew.
    for (const card of this.cards) if (card.state() === "lost") card.lookAgain();
    for (const { address } of listings) this.seenHere.add(address);
    this.missing = earlier.filter((gpu) => !listings.some(({ address }) => address === gpu.pciAddress));
    if (this.missing.length > 0) this.forgetRemoved();
  }

  /** A GPU that was given to a virtual machine, or taken out before the agent started, is not lost. */
  private forgetRemoved(): void {
    const onBus = PCI_VENDORS.flatMap((vendor) => pciGpus(this.options.root, vendor));
    this.missing = this.missing.filter(({ pciAddress }) => {
      const device = onBus.find(({ address }) => address === pciAddress);
      return device ? device.driver === null || device.driver in drivers : this.seenHere.has(pciAddress);
    });
  }

  /** The virtual functions of one card can share its id, and captures under one root their address. */
  private distinct(reports: GpuReport[]): GpuReport[] {
    const taken = new Set<string>();
    return reports.map((report) => {
      let { id } = report.facts;
      while (taken.has(id)) id = derivedGpuId(this.options.machineKey, `${report.facts.pciAddress} ${id}`);
      taken.add(id);
      return id === report.facts.id ? report : { ...report, facts: { ...report.facts, id } };
    });
  }
}
