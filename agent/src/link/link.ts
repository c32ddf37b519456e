import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Facts,
  PROTOCOL_VERSION,
  type Refusal,
  type Row,
  RUNS_CAPABILITY,
  type Status,
  UserError,
  VERSION,
  type Welcome,
} from "@warpwatch/model";
import type { Moment } from "../clock";
import type { Notices } from "../notices";
import { layouts, type Spool } from "../spool";
import { Connection, type Credentials, type Ending, type RunsLine } from "./connection";
import { diagnose } from "./diagnosis";
import { type HubAddress, shownUrl } from "./hub-address";
import { Uploader } from "./uploader";

const LONGEST_HOLD_SECONDS = 60;
const CLOCK_MILLISECONDS = 60_000;
const FLUSH_MILLISECONDS = 3000;
const BACK_OFF = { firstMilliseconds: 500, longestMilliseconds: 5000 };

export interface LinkOptions {
  hub: HubAddress;
  spool: Spool;
  notices: Notices;
  now(): Moment;
  credentials(): Credentials;
  onWelcome?(welcome: Welcome): void;
  /** The hub's word on releasing the driver, as it came. */
  onRelease?(seconds: unknown): void;
  /** Without it, the hub is told that this agent cannot run probes. */
  runs?: { attach(line: RunsLine): void };
  /** End with an error where the link would try again. */
  once?: boolean;
}

export interface Description {
  facts: Facts;
  status: Status;
}

/** The hub will not have this host, however often it asks. */
export class RefusedError extends UserError {
  constructor(readonly refusal: Refusal) {
    super(`The hub refused this host: ${refusal.message}`);
  }
}

/** Keeps a host connected to its hub, and carries both paths: live frames and the spool. */
export class Link {
  private readonly instanceId = randomUUID();
  private readonly stopping = new AbortController();
  private connection: Connection | null = null;
  /** Set from the moment that the hub's clock is known. */
  private uploader: Uploader | null = null;
  private description: Description | null = null;
  private sent: Partial<Description> = {};
  private revision = 0;

  constructor(private readonly options: LinkOptions) {}

  /** Resolves after `stop`, and rejects when the hub refuses the host for good. */
  async run(): Promise<void> {
    const { signal } = this.stopping;
    let pause = BACK_OFF.firstMilliseconds;
    while (!signal.aborted) {
      const began = performance.now();
      const { ending, wasWelcome } = await this.connect();
      if (signal.aborted) return;
      this.judge(ending, wasWelcome);
      if (wasWelcome && performance.now() - began > BACK_OFF.longestMilliseconds) pause = BACK_OFF.firstMilliseconds;
      // The jitter keeps a fleet from returning all at once.
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
      pause = Math.min(2 * pause, BACK_OFF.longestMilliseconds);
    }
  }

  /** Sends one second live, with the facts and status if they have changed. */
  publish(description: Description, second: number, host: Row, gpus: (Row | null)[]): void {
    this.description = description;
    if (!this.uploader) return;
    this.sendFacts();
    this.connection?.sendFrame([second, this.revision, host, gpus]);
    this.sendStatus();
  }

  /** Sends the spool's sealed batches. Resolves when the hub has them all, or is away. */
  async upload(): Promise<void> {
    await this.uploader?.drain();
  }

  /** Lets a job's start or end show before the minute's upload. */
  hurryUsage(): void {
    this.uploader?.hurryUsage();
  }

  get isUp(): boolean {
    return this.uploader !== null;
  }

  /** Gives the open minute a short while to reach the hub. */
  async flush(): Promise<void> {
    await Promise.race([this.uploader?.flush(), sleep(FLUSH_MILLISECONDS, undefined, { ref: false })]);
  }

  stop(): void {
    this.stopping.abort();
    this.connection?.end(new Error("stopped"));
  }

  private async connect(): Promise<{ ending: Ending; wasWelcome: boolean }> {
    const { hub, spool, credentials } = this.options;
    const connection = new Connection(hub, {
      protocol: PROTOCOL_VERSION,
      capabilities: this.options.runs ? [RUNS_CAPABILITY] : [],
      agentVersion: VERSION,
      instanceId: this.instanceId,
      spoolId: spool.id,
      layouts,
      ...credentials(),
    });
    this.connection = connection;
    connection.socket.on("release", (seconds) => this.options.onRelease?.(seconds));
    const welcome = await connection.welcomed;
    if (welcome) await this.attend(connection, welcome);
    return { ending: await connection.ended, wasWelcome: welcome !== null };
  }

  private async attend(connection: Connection, welcome: Welcome): Promise<void> {
    const { hub, spool, notices, credentials, onWelcome } = this.options;
    const storedThrough = welcome.storedThrough ?? 0;
    if (!spool.resumeFrom(storedThrough)) return connection.end(new Error("the spool is older than the hub knows it"));
    await this.synchronise(connection);
    if (!connection.isOpen) return;
    notices.raise("link", `Reporting to ${shownUrl(hub.url)} as ${credentials().name}.`);
    const refresh = setInterval(() => void this.synchronise(connection), CLOCK_MILLISECONDS);
    connection.socket.on("problem", (message) => {
      if (typeof message === "string") notices.raise("problem", `The hub ignored a message: ${message}`, "ignored");
      // The usual cause is a frame from the future, after the hub's clock has stepped back.
      void this.synchronise(connection);
    });
    this.sent = {};
    this.sendFacts();
    this.sendStatus();
    this.uploader = new Uploader(connection, spool, notices, storedThrough);
    const { uploadAfterSeconds = 0 } = welcome;
    if (uploadAfterSeconds > 0) this.uploader.holdFor(Math.min(uploadAfterSeconds, LONGEST_HOLD_SECONDS));
    else void this.uploader.flush();
    if (!this.options.once && welcome.capabilities?.includes(RUNS_CAPABILITY)) {
      this.options.runs?.attach(connection.runsLine());
    }
    onWelcome?.(welcome);
    await connection.ended;
    this.uploader = null;
    clearInterval(refresh);
    notices.clear("problem");
  }

  private async synchronise(connection: Connection): Promise<void> {
    const { now, spool } = this.options;
    const askedAt = now().bootSeconds;
    const milliseconds = await connection.askClock();
    if (milliseconds !== null) await spool.synchronise({ askedAt, hubSeconds: milliseconds / 1000, answered: now() });
  }

  private sendFacts(): void {
    const facts = this.description?.facts;
    if (!facts || facts === this.sent.facts) return;
    this.sent = { facts };
    this.connection?.socket.emit("facts", { ...facts, revision: ++this.revision });
  }

  private sendStatus(): void {
    const status = this.description?.status;
    if (!status || status === this.sent.status) return;
    this.sent.status = status;
    this.connection?.socket.emit("status", status);
  }

  /** Says why a connection ended, or throws when there is to be no other. */
  private judge(ending: Ending, wasWelcome: boolean): void {
    const { hub, notices, once } = this.options;
    if (!(ending instanceof Error) && ending.retry === false) throw new RefusedError(ending);
    let line = `Lost the hub at ${shownUrl(hub.url)} (${ending.message}).`;
    if (!(ending instanceof Error)) line = `The hub cannot take this host now: ${ending.message}`;
    else if (!wasWelcome) line = diagnose(hub.url, ending);
    if (once) throw new UserError(line);
    notices.raise("link", `${line} Samples are spooled meanwhile.`);
  }
}
