import type { IncomingMessage } from "node:http";
import { TLSSocket } from "node:tls";

export interface FrontDoorOptions {
  /** The origin that people and agents use, when requests do not show it. */
  publicUrl?: string;
  /** One reverse proxy stands in front, and its X-Forwarded headers are true. */
  trustProxy?: boolean;
}

/** Where a request came from and what it was addressed to, seen through a proxy if there is one. */
export class FrontDoor {
  constructor(private readonly options: FrontDoorOptions) {}

  clientAddress(request: IncomingMessage): string {
    return this.forwarded(request, "for") ?? request.socket.remoteAddress ?? "unknown";
  }

  /** The origin to give to hosts. */
  hubUrl(request: IncomingMessage): string {
    return this.options.publicUrl ?? this.addressedOrigin(request)?.origin ?? "http://localhost";
  }

  /** Whether the browser's side of the connection is TLS. */
  isSecure(request: IncomingMessage): boolean {
    const { origin } = request.headers;
    return origin ? origin.startsWith("https:") : this.addressedOrigin(request)?.protocol === "https:";
  }

  /** Why a page of another site may not make this request, or null. Programs send no Origin, and pass. */
  originProblem(request: IncomingMessage): string | null {
    const { origin } = request.headers;
    if (origin === undefined || origin === this.options.publicUrl) return null;
    const addressed = this.addressedOrigin(request);
    // A proxy that ends TLS without saying so leaves the page on https and the hub on http.
    if (addressed && (origin === addressed.origin || origin === `https://${addressed.host}`)) return null;
    return "Requests from other origins are refused. Behind a proxy, start the hub with --public-url.";
  }

  private addressedOrigin(request: IncomingMessage): URL | null {
    const secure = request.socket instanceof TLSSocket || this.forwarded(request, "proto") === "https";
    const url = `${secure ? "https" : "http"}://${this.forwarded(request, "host") ?? request.headers.host ?? ""}`;
    return URL.canParse(url) ? new URL(url) : null;
  }

  /** The last entry is the proxy's own; earlier ones are whatever the client claimed. */
  private forwarded(request: IncomingMessage, what: "for" | "host" | "proto"): string | undefined {
    if (!this.options.trustProxy) return undefined;
    return request.headers[`x-forwarded-${what}`]?.toString().split(",").at(-1)?.trim() || undefined;
  }
}
