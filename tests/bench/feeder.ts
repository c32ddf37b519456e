import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { uniformFleet } from "../../packages/simulator/src/fleet";
import { MadeUpHost } from "../../packages/simulator/src/made-up-host";
import { Exposition } from "./exposition";
import { GPUS_PER_HOST } from "./options";

/** `warpwatch simulate`'s own default. */
const SEED = 1;
const NOT_FOUND = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";

/** By the host's name. */
export type Feed = Map<string, Exposition>;

/** The values that the simulator is about to make. Making them during the scrapes would starve what is measured. */
export async function prepareFeed(hosts: number, seconds: number): Promise<Feed> {
  const from = Math.floor(Date.now() / 1000);
  const feed: Feed = new Map();
  for (const plan of uniformFleet(hosts, GPUS_PER_HOST)) {
    feed.set(plan.name, new Exposition(new MadeUpHost(plan, SEED, 0), from, seconds));
    await yieldTurn();
  }
  return feed;
}

/** Plays the feed from its start, with each host at `/NAME`. It speaks only the HTTP that scrapers need, to stay cheap. */
export async function startFeeder(feed: Feed) {
  const startedAt = Date.now();
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    let request = "";
    socket.on("close", () => sockets.delete(socket)).on("error", () => {});
    socket.on("data", (chunk) => {
      request += chunk.toString("latin1");
      if (!request.endsWith("\r\n\r\n")) return;
      const name = request.slice("GET /".length, request.indexOf(" HTTP"));
      request = "";
      socket.write(feed.get(name)?.at(Math.floor((Date.now() - startedAt) / 1000)) ?? NOT_FOUND);
    });
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
