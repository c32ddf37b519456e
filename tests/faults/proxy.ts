import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Link = Awaited<ReturnType<typeof startProxy>>;

/** A link to a port on loopback, which a test can break. Given several, it sends each connection to the next. */
export async function startProxy(...ports: number[]) {
  let connections = 0;
  let mode: "open" | "cut" | "silent" = "open";
  const sockets = new Set<Socket>();
  const track = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };
  const server = createServer((near) => {
    track(near);
    if (mode === "cut") near.resetAndDestroy();
    if (mode !== "open") return;
    const far = track(connect(ports[connections++ % ports.length] ?? 0, "127.0.0.1"));
    near.pipe(far).pipe(near);
    far.on("error", () => near.destroy());
    near.on("error", () => far.destroy());
  })
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    /** Both ends learn of it at once. */
    cut() {
      mode = "cut";
      for (const socket of sockets) socket.destroy();
    },
    /** Nothing arrives, and neither end is told. The connections that it catches stay dead. */
    blackHole() {
      mode = "silent";
      for (const socket of sockets) socket.unpipe();
    },
    heal() {
      mode = "open";
    },
  };
}
