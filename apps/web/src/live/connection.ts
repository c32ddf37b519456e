import {
  type BrowserToHub,
  type HubToBrowser,
  LIVE_NAMESPACE,
  type Refusal,
  type RunUpdate,
  type Update,
  type Watch,
} from "@warpwatch/model";
import { io, type Socket } from "socket.io-client";
import { goToSignIn } from "../lib/api";
import { applyUpdate, type LiveData } from "./state";

const RETRY_MILLISECONDS = 2000;
/** The hub speaks each second, so this much silence is a dead link. */
const SILENCE_MILLISECONDS = 10_000;

export interface LiveState extends LiveData {
  link: "connecting" | "connected" | "disconnected";
  paused: boolean;
  /** Why the hub turned the socket away, when it said. */
  reason: string | null;
  /** When `now` was last set, by the browser's clock in milliseconds. */
  updatedAt: number;
  /** Goes up after each spell in which samples were missed: what was fetched before has a hole. */
  spell: number;
}

interface RunWatch {
  runIds: string[];
  onUpdate(update: RunUpdate): void;
}

/** One socket for the whole tab, as a store that React can subscribe to. */
export class LiveConnection {
  #state: LiveState;
  readonly #listeners = new Set<() => void>();
  readonly #watches = new Set<Watch>();
  #runWatch: RunWatch | null = null;
  #socket: Socket<HubToBrowser, BrowserToHub> | null = null;
  /** The last watch sent on this connection, as JSON. */
  #sentWatch = "";
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(now: number) {
    const data = { now, fleet: null, details: new Map(), samples: [], alerts: null };
    this.#state = { ...data, link: "connecting", paused: false, reason: null, updatedAt: Date.now(), spell: 0 };
  }

  readonly state = (): LiveState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Connects, and keeps connecting until the returned function is called. */
  open(): () => void {
    // socket.io gives up after a refusal or a disconnect by the server, so one loop of ours covers every case.
    const socket: Socket<HubToBrowser, BrowserToHub> = io(LIVE_NAMESPACE, {
      transports: ["websocket"],
      reconnection: false,
      timeout: SILENCE_MILLISECONDS,
    });
    this.#socket = socket;
    socket.on("connect", () => {
      this.#expectUpdate();
      this.#sentWatch = "";
      this.#sendWatch();
    });
    socket.on("update", (update) => this.#receive(update));
    socket.on("run", (update) => this.#runWatch?.onUpdate(update));
    socket.on("refused", (refusal) => this.#lose(refusal));
    socket.on("problem", (message) => console.error(`The hub refused a live request: ${message}`));
    socket.on("connect_error", (error: Error & { data?: Refusal }) => this.#lose(error.data));
    socket.on("disconnect", () => this.#lose());
    return () => {
      socket.off().disconnect();
      clearTimeout(this.#timer);
    };
  }

  /** Asks for updates until the returned function is called. Showing something new ends a pause. */
  watch(watch: Watch): () => void {
    this.#watches.add(watch);
    if (this.#state.paused) this.setPaused(false);
    else this.#sendWatch();
    return () => {
      this.#watches.delete(watch);
      const { fleet, hostIds } = this.#wanted();
      this.#set({
        fleet: fleet ? this.#state.fleet : null,
        details: new Map([...this.#state.details].filter(([id]) => hostIds.includes(id))),
      });
      this.#sendWatch();
    };
  }

  /** Like `watch`, but it replaces the one before. After a reconnect or a pause the hub sends each run whole. */
  watchRuns(watch: RunWatch): () => void {
    this.#runWatch = watch;
    const stop = this.watch({ fleet: false, hostIds: [] });
    return () => {
      if (this.#runWatch === watch) this.#runWatch = null;
      stop();
    };
  }

  setPaused(paused: boolean): void {
    this.#set(paused ? { paused } : { paused, link: this.#socket?.connected ? "connecting" : "disconnected" });
    this.#sendWatch();
  }

  #wanted(): Watch {
    const watches = [...this.#watches];
    return {
      fleet: watches.some(({ fleet }) => fleet),
      hostIds: [...new Set(watches.flatMap(({ hostIds }) => hostIds))],
    };
  }

  #sendWatch(): void {
    if (!this.#socket?.connected) return;
    const watch = this.#state.paused ? { fleet: false, hostIds: [] } : this.#wanted();
    // The hub answers each with all that is watched, which for a large fleet is megabytes.
    if (JSON.stringify(watch) !== this.#sentWatch) this.#socket.emit("watch", watch);
    this.#sentWatch = JSON.stringify(watch);
    this.#socket.emit("watchRuns", { runIds: this.#state.paused ? [] : (this.#runWatch?.runIds ?? []) });
  }

  #receive(update: Update): void {
    this.#expectUpdate();
    const { link, paused, spell } = this.#state;
    const connected = { link: "connected", reason: null } as const;
    if (paused) {
      if (link !== "connected") this.#set(connected);
      return;
    }
    const data = applyUpdate(this.#state, update);
    this.#set({ ...data, ...connected, updatedAt: Date.now(), spell: link === "connected" ? spell : spell + 1 });
  }

  #expectUpdate(): void {
    this.#after(SILENCE_MILLISECONDS, () => this.#socket?.disconnect());
  }

  #lose(refusal?: Refusal): void {
    if (refusal?.code === "unauthorized") goToSignIn();
    this.#set({ link: "disconnected", reason: refusal?.message ?? null });
    // Spread out, so that a restarted hub does not meet every browser at once.
    this.#after(RETRY_MILLISECONDS * (0.5 + Math.random()), () => this.#socket?.disconnect().connect());
  }

  #after(milliseconds: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }

  #set(change: Partial<LiveState>): void {
    this.#state = { ...this.#state, ...change };
    for (const listener of this.#listeners) listener();
  }
}
