import { EventEmitter } from "node:events";
import { LIVE_NAMESPACE, watchSchema } from "@warpwatch/model";
import type { Server, Socket } from "socket.io";
import {
  type Authenticator,
  type Caller,
  type Credential,
  credentialOf,
  tokenCredential,
} from "../access/authenticator";
import { HttpProblem } from "../http/problem";
import { guardNamespace, limitTraffic, SocketRefusal, turnAway } from "../http/sockets";
import type { Log } from "../log";
import { type Repeating, repeat } from "../repeat";
import { PendingUpdate } from "./pending-update";
import { Updates, type UpdatesParts, type Viewer } from "./updates";

const TICK_MS = 1000;
/** Catches what this hub was not told of: expiry, another hub, the command line. */
const RECHECK_SECONDS = 3;

const unauthorized = (): SocketRefusal => new SocketRefusal("unauthorized", "Sign in, or give a valid API token.");

/** The browsers connected to this hub. It emits `watched` when one turns to some hosts. */
export class Viewers extends EventEmitter<{ watched: [] }> {
  private readonly viewers = new Set<Viewer & { credential: Credential | null }>();
  private readonly updates: Updates;
  private ticker: NodeJS.Timeout | undefined;
  private rechecks: Repeating | undefined;

  constructor(private readonly parts: UpdatesParts & { authenticator: Authenticator; log: Log }) {
    super();
    this.updates = new Updates(parts);
  }

  serve(io: Server): void {
    const { log } = this.parts;
    guardNamespace(
      io.of(LIVE_NAMESPACE),
      log,
      (socket) => this.admit(socket),
      (socket, caller) => this.attach(socket, caller),
    );
    this.ticker = setInterval(() => this.updates.tick(this.viewers), TICK_MS);
    this.rechecks = repeat("check the browsers' sign-ins", RECHECK_SECONDS, log, () => this.cutRevoked());
  }

  async stop(): Promise<void> {
    clearInterval(this.ticker);
    await this.rechecks?.stop();
  }

  watchedHostIds(): string[] {
    return this.updates.watchedHostIds();
  }

  /** Closes every socket whose session or token has ended. */
  async cutRevoked(): Promise<void> {
    const callers = new Map<string | undefined, Caller | null>();
    for (const viewer of [...this.viewers]) {
      const { socket, credential } = viewer;
      const caller = callers.get(credential?.secretHash) ?? (await this.parts.authenticator.identify(credential));
      callers.set(credential?.secretHash, caller);
      if (caller) viewer.role = caller.identity.role;
      else turnAway(socket, unauthorized());
    }
  }

  private async admit({ handshake }: Socket): Promise<Caller> {
    const { token } = handshake.auth;
    const credential = typeof token === "string" ? tokenCredential(token) : credentialOf(handshake.headers);
    const caller = await this.parts.authenticator.identify(credential);
    if (!caller) throw unauthorized();
    return caller;
  }

  private attach(socket: Socket, { credential, identity: { role } }: Caller): void {
    const viewer = { socket, credential, role, pending: new PendingUpdate(watchSchema.parse({})) };
    this.viewers.add(viewer);
    limitTraffic(socket);
    socket.on("disconnect", () => {
      this.viewers.delete(viewer);
      this.updates.forget(viewer);
    });
    socket.on("watch", (message: unknown) => {
      const { data: watch, error } = watchSchema.safeParse(message);
      if (!watch) return void socket.emit("problem", `watch: ${HttpProblem.invalid(error, "message").message}`);
      this.updates.watch(viewer, watch);
      if (watch.hostIds.length > 0) this.emit("watched");
    });
  }
}
