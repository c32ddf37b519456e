import { EventEmitter } from "node:events";
import {
  AGENT_NAMESPACE,
  type Block,
  type Hello,
  helloSchema,
  messageOf,
  PROTOCOL_VERSION,
  RUNS_CAPABILITY,
  SECONDS_PER_BLOCK,
  type Welcome,
} from "@warpwatch/model";
import type { HostRow, Store } from "@warpwatch/store";
import type { Server, Socket } from "socket.io";
import type { HistoryService } from "../history";
import { parseOrRefuse } from "../http/problem";
import { guardNamespace, SocketRefusal, turnAway } from "../http/sockets";
import type { Log } from "../log";
import { Admissions } from "./admissions";
import { AgentConnection } from "./agent-connection";
import { Crowd } from "./crowd";
import { Enrolment, type EnrolmentParts, retiredRefusal, unknownHostRefusal } from "./enrolment";
import type { Fleet } from "./fleet";
import type { Ownership } from "./ownership";
import { ledgerOf } from "./summary";

interface AgentsParts {
  store: Store;
  fleet: Fleet;
  history: HistoryService;
  ownership: Ownership;
  log: Log;
  hubId: string;
  ownToken: string;
}

interface Admission {
  hello: Hello;
  hostId: string;
  storedThrough: number | null;
}

/** The agents connected to this hub: at most one for each host. */
export class Agents extends EventEmitter<{ welcomed: [connection: AgentConnection, crowdSeconds?: number] }> {
  private readonly connections = new Map<string, AgentConnection>();
  /** Closed connections whose live windows are not in the database yet. */
  private readonly parting = new Set<AgentConnection>();
  private readonly admissions = new Admissions();
  private readonly crowd = new Crowd();
  private readonly enrolment: Enrolment;

  constructor(private readonly parts: AgentsParts) {
    super();
    this.enrolment = new Enrolment({ ...parts, rivalOf: (row, hello) => this.rivalOf(row, hello) });
    parts.fleet.on("removed", (hostId) => this.cut(hostId, unknownHostRefusal()));
    parts.fleet.on("changed", ({ row }) => {
      if (row.retiredAt) this.cut(row.id, retiredRefusal(row.name));
      // The agent has come back through another hub; this socket only looks open.
      else if (row.ownerHubId && row.ownerHubId !== parts.hubId) this.connections.get(row.id)?.socket.disconnect(true);
    });
  }

  serve(io: Server): void {
    guardNamespace(
      io.of(AGENT_NAMESPACE),
      this.parts.log,
      (socket) => this.admit(socket),
      (socket, admission) => this.attach(socket, admission),
    );
  }

  get count(): number {
    return this.connections.size;
  }

  connectionOf(hostId: string): AgentConnection | undefined {
    return this.connections.get(hostId);
  }

  /** Samples seen live, which the database may not have yet. */
  liveBlocks(hostId: string, gpuId: string | null, from: number, to: number): Block[] {
    return [...this.parting, this.connections.get(hostId)].flatMap((connection) =>
      connection?.host.row.id === hostId ? connection.windows.blocks(gpuId, from, to) : [],
    );
  }

  private async admit(socket: Socket): Promise<Admission> {
    const { auth } = socket.handshake;
    if (typeof auth.protocol === "number" && auth.protocol > PROTOCOL_VERSION) {
      const message = `The hub speaks protocol ${PROTOCOL_VERSION} and this agent a newer one. Upgrade the hub, or install the agent that it serves.`;
      throw new SocketRefusal("protocol", message);
    }
    const hello = parseOrRefuse(helloSchema, auth, "auth");
    // The socket would keep it, secret and all, for as long as the agent stays.
    socket.handshake.auth = {};
    return this.admissions.inTurn(hello.secret, async () => {
      if (socket.conn.readyState !== "open") throw new SocketRefusal("unavailable", "The agent stopped waiting.", true);
      // The fleet hears at once: the socket may never attach, and by then the record may have been changed again.
      const hostId = this.parts.fleet.setRow(await this.enrolment.admit(hello)).row.id;
      return { hello, hostId, storedThrough: await this.parts.history.storedThrough(hostId, hello.spoolId) };
    });
  }

  private async rivalOf(row: HostRow, hello: Hello): ReturnType<EnrolmentParts["rivalOf"]> {
    const current = this.connections.get(row.id);
    if (current) return current.hello.instanceId !== hello.instanceId && (await current.isAlive()) ? "certain" : "none";
    // Another hub's socket cannot be asked. If it is dead, that hub lets the host go within seconds.
    return row.bootId !== hello.bootId && this.parts.ownership.isPeer(row.ownerHubId) ? "possible" : "none";
  }

  private attach(socket: Socket, { hello, hostId, storedThrough }: Admission): void {
    const { fleet, history, ownership, log } = this.parts;
    const host = fleet.host(hostId);
    if (!host || host.row.retiredAt) {
      turnAway(socket, host ? retiredRefusal(host.row.name) : unknownHostRefusal());
      return;
    }
    const { row } = host;
    const replaced = this.connections.get(row.id);
    const connection = new AgentConnection(socket, host, hello, this.parts);
    this.connections.set(row.id, connection);
    replaced?.socket.disconnect(true);
    socket.on("disconnect", (reason) => this.detach(connection, reason));
    const uploadAfterSeconds = this.crowd.backlogDelayFor(host, fleet.allHosts());
    if (uploadAfterSeconds) history.putOffRollups(uploadAfterSeconds);
    host.summary.lastSeenAt = Date.now();
    ownership.take(host);
    socket.emit("welcome", {
      protocol: PROTOCOL_VERSION,
      capabilities: [RUNS_CAPABILITY],
      hostId: row.id,
      storedThrough,
      ledger: storedThrough === null ? ledgerOf(host.summary) : undefined,
      uploadAfterSeconds,
    } satisfies Welcome);
    log.info({ host: row.name }, "agent connected");
    this.emit("welcomed", connection, uploadAfterSeconds);
  }

  private detach(connection: AgentConnection, reason: string): void {
    const { fleet, history, ownership, log } = this.parts;
    const { host } = connection;
    if (this.connections.get(host.row.id) === connection) {
      this.connections.delete(host.row.id);
      ownership.release(host);
      log.info({ host: host.row.name, reason }, "agent disconnected");
    }
    if (!fleet.host(host.row.id)) return;
    // The seconds before a crash are the ones people need, and the agent may never send them.
    this.parting.add(connection);
    const storedUntil = Math.min(history.progress.storedUntilOf(host.row.id) ?? 0, Date.now() / 1000);
    void history
      // The last minute that was uploaded may have been cut short.
      .keep(host.row.id, connection.windows.allBlocks(storedUntil - SECONDS_PER_BLOCK))
      .catch((error: unknown) =>
        log.warn({ host: host.row.name, cause: messageOf(error) }, "could not store the open minute"),
      )
      .finally(() => this.parting.delete(connection));
  }

  private cut(hostId: string, refusal: SocketRefusal): void {
    const connection = this.connections.get(hostId);
    if (connection) turnAway(connection.socket, refusal);
  }
}
