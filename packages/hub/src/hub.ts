import { createServer, type RequestListener, type Server } from "node:http";
import { type Identity, PROVIDER_START_PATH, type Retention } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { type AuthenticatorOptions, credentialOf } from "./access/authenticator";
import type { OidcOptions } from "./access/oidc/options";
import { loadOidc } from "./access/oidc/routes";
import { newSecret } from "./access/secrets";
import type { Rhythm } from "./alerts/rhythm";
import { followRestores } from "./backups/follow-restores";
import { hubIdAt } from "./cluster/hub-id";
import { createListener, isHubUrl } from "./http/app";
import type { FrontDoorOptions } from "./http/front-door";
import { HttpProblem } from "./http/problem";
import { type Address, closeServer, createHttpServer, listen, localUrlOf, type TlsFiles } from "./http/server";
import { createSocketServer } from "./http/sockets";
import type { Log } from "./log";
import type { NotificationOptions } from "./notifications";
import type { RunRhythm } from "./runs";
import { createServices, type Services } from "./services";
import { type OnStop, withUndo } from "./undo";

/** All that pages may ask of the hub directly. The rest goes through the API. */
export interface PageAccess {
  demo: boolean;
  /** The button that signs in through OpenID Connect, if that is set up. */
  provider?: { label: string; startUrl: string };
  identify(headers: { cookie?: string; authorization?: string }): Promise<Identity | null>;
  needsSetup(): Promise<boolean>;
}

export interface Pages {
  handle: RequestListener;
  close(): Promise<void>;
}

export interface HubOptions extends AuthenticatorOptions, FrontDoorOptions {
  listen: Address;
  tls?: TlsFiles;
  /** A private CA, in PEM, which installers hand to agents. */
  caCertificate?: string;
  oidc?: OidcOptions;
  /** Carries live samples between the hubs of one database. */
  redisUrl?: string;
  packageRoot: string;
  /** Agent bundles to serve beside the package's own. */
  bundlesFolder?: string;
  log: Log;
  fixedRetention?: Partial<Retention>;
  notifications?: NotificationOptions;
  alertRhythm?: Partial<Rhythm>;
  runRhythm?: Partial<RunRhythm>;
  /** How many daily backups of an embedded database to keep. None by default. */
  keepBackups?: number;
  /**
   * Called once the port is held, so that a busy port is reported before the slow part, and again after each restore.
   * The hub closes the store.
   */
  openStore(): Promise<Store>;
  /** Without it the hub serves only the API and the sockets. */
  createPages?(hub: PageAccess): Promise<Pages>;
}

export interface Hub {
  address: Address;
  /** The secret of the link that creates the first admin, when there is none. */
  setupToken: string | null;
  /** How an agent on this machine reaches the hub and enrols. */
  local: { url: string; token: string };
  stop(): Promise<void>;
}

/** All that stands on one life of the database, and that a restore makes stale. */
interface Life {
  hubId: string;
  services: Services;
  /** It never listens, but is handed the API's requests and the sockets. */
  inner: Server;
}

export function startHub(options: HubOptions): Promise<Hub> {
  return withUndo(options.log, (onStop) => assemble(options, onStop));
}

async function assemble(options: HubOptions, onStop: OnStop): Promise<Omit<Hub, "stop">> {
  const server = createHttpServer(options.tls);
  let handle: RequestListener = answerStarting;
  server.on("request", (request, response) => handle(request, response));
  const address = await listen(server, options.listen);
  onStop(() => closeServer(server));

  const ownToken = newSecret("enrolment");
  const lives = await followRestores(options.log, () =>
    withUndo(options.log, (onEnd) => beginLife(options, { address, ownToken }, onEnd)),
  );
  const demo = options.guestRole !== undefined;
  let pages: Pages | undefined;
  onStop(() => pages?.close());
  onStop(() => lives.stop());
  // A load balancer then sends whatever is new to another hub.
  onStop(() => server.close());
  const setupToken = demo ? null : await lives.latest.services.users.newSetupToken(lives.latest.hubId);
  pages = await options.createPages?.(pageAccessOf(lives, demo, options.publicUrl));

  let localUrl = localUrlOf(address, false);
  if (options.tls) {
    // The certificate rarely names a loopback address, so the hub's own agent gets a plain listener on loopback.
    const plain: Server = createServer((_request, response) => response.writeHead(404).end());
    plain.on("upgrade", (request, socket, head) => server.emit("upgrade", request, socket, head));
    localUrl = localUrlOf(await listen(plain, { host: "127.0.0.1", port: 0 }), false);
    onStop(() => closeServer(plain));
  }

  server.on("upgrade", (request, socket, head) =>
    lives.isUp ? lives.latest.inner.emit("upgrade", request, socket, head) : socket.destroy(),
  );
  handle = (request, response) => {
    if (!lives.isUp) answerStarting(request, response);
    else if (pages && !isHubUrl(request.url ?? "")) pages.handle(request, response);
    else lives.latest.inner.emit("request", request, response);
  };
  return { address, setupToken, local: { url: localUrl, token: ownToken } };
}

async function beginLife(
  options: HubOptions,
  { address, ownToken }: { address: Address; ownToken: string },
  onStop: OnStop,
): Promise<Life> {
  const store = await options.openStore();
  onStop(() => store.close());
  const hubId = store.kind === "embedded" ? "embedded" : hubIdAt(address);
  const services = createServices({
    ...options,
    store,
    ownToken,
    oidc: options.oidc && (await loadOidc(options.oidc, options.log)),
    hubId,
    caCertificate: options.caCertificate ?? null,
    fixedRetention: options.fixedRetention ?? {},
  });
  const { history, ownership, agents, viewers, frontDoor } = services;
  await history.start();
  onStop(() => history.stop());
  await ownership.start();
  onStop(() => ownership.stop());
  await services.cluster.start();
  onStop(() => services.cluster.stop());
  await services.rules.start();
  onStop(() => services.rules.stop());
  await services.alerts.start();
  onStop(() => services.alerts.stop());
  await services.privacy.start();
  onStop(() => services.privacy.stop());
  services.results.start();
  onStop(() => services.results.stop());
  services.notifications.start();
  onStop(() => services.notifications.stop());
  services.usage.start();
  onStop(() => services.usage.stop());
  services.status.start();
  onStop(() => services.status.stop());
  services.backups.start();
  onStop(() => services.backups.stop());

  const inner = createServer(createListener(services));
  const io = createSocketServer(inner, frontDoor);
  agents.serve(io);
  viewers.serve(io);
  onStop(() => viewers.stop());
  services.runs.serve(io);
  onStop(() => services.runs.stop());
  // Closing the transport, unlike disconnecting the socket, tells clients to come back.
  onStop(() => io.engine.close());
  onStop(() => ownership.handOver());
  return { services, inner, hubId };
}

function pageAccessOf(lives: { latest: Life }, demo: boolean, publicUrl = ""): PageAccess {
  const services = (): Services => lives.latest.services;
  const { oidc } = services();
  return {
    demo,
    // The provider returns to the public URL, so the attempt's cookie must be set there.
    provider: oidc && { label: oidc.label, startUrl: publicUrl + PROVIDER_START_PATH },
    identify: async (headers) => (await services().authenticator.identify(credentialOf(headers)))?.identity ?? null,
    needsSetup: async () => !demo && (await services().users.needsSetup()),
  };
}

const answerStarting: RequestListener = (_request, response) => {
  response.writeHead(503, { "content-type": "application/problem+json", "retry-after": "2", refresh: "2" });
  response.end(JSON.stringify(new HttpProblem(503, "The hub is starting.").toProblem()));
};
