import { randomUUID } from "node:crypto";
import { messageOf } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import type { Agents } from "../fleet/agents";
import type { Fleet } from "../fleet/fleet";
import type { Ownership } from "../fleet/ownership";
import type { Viewers } from "../live/viewers";
import type { Log } from "../log";
import { inSharedTurns } from "../turns";
import { Frames } from "./frames";
import { envelopeSchema, MESSAGES_VERSION, type Message } from "./messages";
import { OpenMinutes } from "./open-minutes";
import type { RedisLine } from "./redis-line";

const FLEET_ID_KEY = "fleet-id";
const WATCHING_MS = 1000;
/** A request that does not need the database must not hang with it. */
const CATCH_UP_MS = 2000;

interface ClusterParts {
  store: Store;
  fleet: Fleet;
  agents: Agents;
  ownership: Ownership;
  viewers: Viewers;
  log: Log;
  hubId: string;
  redisUrl?: string;
  /** Each brings something that this hub keeps in memory up to date with the database. */
  rereads: (() => Promise<void>)[];
}

/** What makes several hubs look like one. docs/scaling.md has the rules. */
export class Cluster {
  readonly frames: Frames;
  readonly openMinutes: OpenMinutes;
  private readonly reread: () => Promise<void>;
  private line: RedisLine | null = null;
  private ticker: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ClusterParts) {
    const send = (message: Message): boolean =>
      this.line?.send({ version: MESSAGES_VERSION, from: parts.hubId, message }) ?? false;
    this.frames = new Frames({ ...parts, send });
    this.openMinutes = new OpenMinutes({ ...parts, send });
    this.reread = inSharedTurns(async () => {
      // The hub's own rounds report a failure, and a request is served from what is known.
      await Promise.allSettled([parts.ownership.readRecords()]);
      await Promise.allSettled(parts.rereads.map((reread) => reread()));
    });
  }

  get relay(): "none" | "up" | "down" {
    if (!this.line) return "none";
    return this.line.isUp ? "up" : "down";
  }

  /** Does not wait for Redis. */
  async start(): Promise<void> {
    const { redisUrl, fleet, viewers, log } = this.parts;
    if (!redisUrl) return;
    const key = `warpwatch:${await this.fleetId()}`;
    // A lone hub need not hold the client's code.
    const { RedisLine } = await import("./redis-line");
    this.line = new RedisLine({ url: redisUrl, key, log, hear: (envelope) => this.hear(envelope) });
    const tellWatched = (): void => this.frames.tellWatched(viewers.watchedHostIds());
    fleet.on("sampled", (host) => this.frames.pass(host));
    viewers.on("watched", tellWatched);
    this.ticker = setInterval(tellWatched, WATCHING_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.ticker);
    await this.line?.stop();
  }

  /** Resolves once this hub knows what was changed through any other, so that a request sees the one before it. */
  async catchUp(): Promise<void> {
    if (!this.parts.ownership.hasPeers) return;
    await new Promise<void>((resolve) => {
      const deadline = setTimeout(resolve, CATCH_UP_MS);
      void this.reread().then(() => resolve(clearTimeout(deadline)));
    });
  }

  private async fleetId(): Promise<string> {
    const { setting } = this.parts.store.prisma;
    await setting.createMany({ data: { key: FLEET_ID_KEY, value: randomUUID() }, skipDuplicates: true });
    return String((await setting.findUniqueOrThrow({ where: { key: FLEET_ID_KEY } })).value);
  }

  private hear(envelope: unknown): void {
    const { ownership, hubId, log } = this.parts;
    const { data } = envelopeSchema.safeParse(envelope);
    // A copy of this fleet, restored from its backup, has the same channels but holds no lease here.
    if (!data || !ownership.isPeer(data.from)) return;
    const { from, message } = data;
    try {
      if (message.kind === "watching") this.frames.hearWatching(from, message);
      else if (message.kind === "pulse") this.frames.hearPulse(message);
      else if (message.kind === "answer") this.openMinutes.hearAnswer(message);
      else if (message.of === hubId) this.openMinutes.answer(message);
    } catch (error) {
      log.error({ cause: messageOf(error) }, "could not handle another hub's message");
    }
  }
}
