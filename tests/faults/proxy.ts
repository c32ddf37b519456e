import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A link to a port on loopback, which a test can break. */
export async function startProxy(port: number) {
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
    const far = track(connect(port, "127.0.0.1"));
    near.pipe(far).pipe(near);
    far.on("error", () => near.destroy());
  })
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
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
