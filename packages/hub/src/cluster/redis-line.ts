import { setTimeout as sleep } from "node:timers/promises";
import { createAdapter } from "@socket.io/redis-adapter";
import { messageOf } from "@warpwatch/model";
import { Redis } from "ioredis";
import { Server } from "socket.io";
import type { Log } from "../log";

const PING_MS = 1000;
const RETRY_MS = 1000;
const ANSWER_MS = 5000;
/** Past either, messages are dropped until Redis has caught up or the line is given up. */
const MAX_WAITING = { messages: 5000, bytes: 8 * 2 ** 20 };
const EVENT = "message";

export interface LineOptions {
  url: string;
  /** Names the channels. */
  key: string;
  log: Log;
  hear(message: unknown): void;
}

/** A client for one connection, which queues nothing while it is down. */
class Client extends Redis {
  constructor(
    url: string,
    private readonly fail: (error: unknown) => void,
  ) {
    super(url, {
      protocol: 2,
      lazyConnect: true,
      retryStrategy: () => null,
      enableOfflineQueue: false,
      connectTimeout: ANSWER_MS,
      commandTimeout: ANSWER_MS,
      disconnectTimeout: 0,
    });
    this.on("error", fail).on("end", () => fail(new Error("the connection was closed")));
  }

  get isBacklogged(): boolean {
    return this.commandQueue.length >= MAX_WAITING.messages || this.stream.writableLength >= MAX_WAITING.bytes;
  }

  /** The adapter ignores what its commands return, so a refused one would otherwise end the process. */
  override sendCommand(...given: Parameters<Redis["sendCommand"]>): unknown {
    if (this.status === "ready" || this.status === "end") given[0].promise.catch(this.fail);
    return super.sendCommand(...given);
  }

  /** The adapter throws on a message that it cannot read, which would end the process too. */
  ignoreUnreadableMessages(): void {
    for (const event of ["messageBuffer", "pmessageBuffer"]) {
      const listeners = this.listeners(event);
      this.removeAllListeners(event).on(event, (...given: unknown[]) => {
        void Promise.allSettled(listeners.map(async (listener) => listener(...given)));
      });
    }
  }
}

/** Carries messages to the other hubs, at most once, through socket.io's Redis adapter. It reconnects by itself. */
export class RedisLine {
  private open: { io: Server; publisher: Client } | null = null;
  private hasComplained = false;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;

  constructor(private readonly options: LineOptions) {
    this.running = this.run();
  }

  get isUp(): boolean {
    return this.open !== null;
  }

  /** False when it was dropped. */
  send(message: object): boolean {
    if (!this.open || this.open.publisher.isBacklogged) return false;
    return this.open.io.serverSideEmit(EVENT, message);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const cause = await this.connectOnce();
      if (signal.aborted) return;
      if (!this.hasComplained) {
        this.options.log.warn(
          { cause: withoutPassword(messageOf(cause), this.options.url) },
          "cannot use Redis; until it is back, other hubs' hosts update every few seconds through the database",
        );
      }
      this.hasComplained = true;
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** Resolves with what ended the connection. */
  private async connectOnce(): Promise<unknown> {
    const ending = new AbortController();
    const fail = (error: unknown): void => ending.abort(error);
    const ended = new Promise((resolve) => ending.signal.addEventListener("abort", resolve));
    this.stopping.signal.addEventListener("abort", fail, { signal: ending.signal });
    const [publisher, subscriber] = [new Client(this.options.url, fail), new Client(this.options.url, fail)];
    this.use(publisher, subscriber, ending.signal).catch(fail);
    await ended;
    this.open = null;
    for (const client of [publisher, subscriber]) client.disconnect();
    return ending.signal.reason;
  }

  private async use(publisher: Client, subscriber: Client, signal: AbortSignal): Promise<void> {
    const { key, hear, log } = this.options;
    await Promise.all([publisher.connect(), subscriber.connect()]);
    // A server of its own, with no listener: the adapter must not carry anything that is meant for a browser or agent.
    const io = new Server({ serveClient: false, adapter: createAdapter(publisher, subscriber, { key }) });
    subscriber.ignoreUnreadableMessages();
    io.on(EVENT, hear);
    // An account that may not subscribe or publish is found out before the line counts as up.
    io.serverSideEmit("hello");
    for (;;) {
      await Promise.all([publisher.ping(), subscriber.ping()]);
      signal.throwIfAborted();
      if (!this.open) log.info(this.hasComplained ? "Redis is back" : "connected to Redis");
      this.open = { io, publisher };
      this.hasComplained = false;
      await sleep(PING_MS, undefined, { signal });
    }
  }
}

/** Redis quotes the arguments of a command that it does not know. */
function withoutPassword(text: string, url: string): string {
  const password = decodeURIComponent(new URL(url).password);
  return password ? text.replaceAll(password, "…") : text;
}
