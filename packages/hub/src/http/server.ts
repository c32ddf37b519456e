import { once } from "node:events";
import { createServer, IncomingMessage, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { messageOf, UserError } from "@warpwatch/model";

export interface Address {
  host: string;
  port: number;
}

/** PEM text. */
export interface TlsFiles {
  cert: string;
  key: string;
}

/** Room for every agent of a large fleet to reconnect at once. */
const BACKLOG = 4096;
/** A client that has stopped reading holds what its answer is made from. WebSockets have their pings instead. */
const SILENCE_MS = 120_000;

const advice: Record<string, string> = {
  EADDRINUSE: "the port is in use. Stop what holds it, or choose another with --listen HOST:PORT",
  EACCES: "ports below 1024 need privileges. Choose another with --listen HOST:PORT",
  EADDRNOTAVAIL: "this machine has no such address. Use --listen 0.0.0.0:PORT for all of them",
  ENOTFOUND: "the name does not resolve. Use --listen 0.0.0.0:PORT for all addresses",
};

/**
 * Node treats every request that offers an upgrade as one, and so would leave unanswered a client that merely offers
 * HTTP/2. On Node 20, the only say in that is this property.
 */
class UpgradingOnlySockets extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return this.offersUpgrade && (this.method === "CONNECT" || (this.url ?? "").startsWith("/socket.io/"));
  }

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }
}

export function createHttpServer(tls: TlsFiles | undefined, silenceMs = SILENCE_MS): Server {
  const options = { IncomingMessage: UpgradingOnlySockets };
  if (!tls) return createServer(options).setTimeout(silenceMs);
  try {
    return createTlsServer({ ...options, cert: tls.cert, key: tls.key }).setTimeout(silenceMs);
  } catch (error) {
    throw new UserError(`--tls-cert and --tls-key must be a PEM certificate and its own key: ${messageOf(error)}`);
  }
}

/** Resolves with the address that was bound, which tells the port when 0 was asked for. */
export async function listen(server: Server, { host, port }: Address): Promise<Address> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const cause = advice[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UserError(`Cannot listen on ${host}:${port}: ${cause}.`);
  }
  return { host, port: (server.address() as AddressInfo).port };
}

export function closeServer(server: Server): void {
  server.close();
  server.closeAllConnections();
}

/** The URL at which this machine reaches a listener. */
export function localUrlOf({ host, port }: Address, secure: boolean): string {
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  return `${secure ? "https" : "http"}://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}
