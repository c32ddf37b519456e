import type { Server as HttpServer } from "node:http";
import { limits, type Refusal } from "@warpwatch/model";
import { type ExtendedError, type Namespace, Server, type Socket } from "socket.io";
import type { Log } from "../log";
import type { FrontDoor } from "./front-door";
import { HttpProblem } from "./problem";

const MESSAGE_BURST = 300;
const MESSAGES_PER_SECOND = 30;
/** A large message takes more of the allowance, since parsing it is the cost. */
const BYTES_PER_MESSAGE = 100_000;
/** What may wait for a client, beyond the system's buffers, and roughly what each message's objects add. */
const UNREAD = { bytes: 2 * limits.messageBytes, overheadBytes: 256 };

/** Thrown while admitting a socket, to turn it away. */
export class SocketRefusal extends Error implements ExtendedError {
  readonly data: Refusal;

  constructor(code: Refusal["code"], message: string, retry = false) {
    super(message);
    this.data = { code, message, retry };
  }
}

export function createSocketServer(server: HttpServer, frontDoor: FrontDoor): Server {
  const io = new Server(server, {
    transports: ["websocket"],
    serveClient: false,
    // Above our own limit, so that a message just over it gets an explanation rather than a bare close.
    maxHttpBufferSize: 4 * limits.messageBytes,
    // Each ping wakes every agent.
    pingInterval: 15_000,
    pingTimeout: 10_000,
    connectTimeout: 30_000,
    allowRequest(request, answer) {
      const problem = frontDoor.originProblem(request);
      answer(problem, problem === null);
    },
  });
  io.engine.on("connection", limitUnread);
  io.use((_socket, next) => next(new SocketRefusal("invalid", "Connect to the namespace /agent or /live.")));
  return io;
}

/** Drops a client that goes on asking and does not read. Pings would not: it can answer those blind. */
function limitUnread(connection: Socket["conn"]): void {
  let bytes = 0;
  connection.on("flush", () => (bytes = 0));
  connection.on("packetCreate", ({ data }: { data?: string | Buffer }) => {
    if (bytes > UNREAD.bytes) connection.close(true);
    bytes += UNREAD.overheadBytes + (data?.length ?? 0);
  });
}

/** Lets a socket in only if `admit` resolves, and hands its result to `serve`. */
export function guardNamespace<Admission>(
  namespace: Namespace,
  log: Log,
  admit: (socket: Socket) => Promise<Admission>,
  serve: (socket: Socket, admission: Admission) => void,
): void {
  const admissions = new WeakMap<Socket, Admission>();
  const knocking = new WeakSet<Socket["conn"]>();
  namespace.use((socket, next) => {
    // Each handshake costs a query, and one connection could otherwise queue thousands before the first is refused.
    if (knocking.has(socket.conn)) {
      socket.conn.close();
      return next(new SocketRefusal("invalid", "Wait for the answer to one handshake before the next."));
    }
    knocking.add(socket.conn);
    admit(socket).then(
      (admission) => {
        knocking.delete(socket.conn);
        admissions.set(socket, admission);
        next();
      },
      (error: unknown) => {
        next(error instanceof SocketRefusal ? error : refusalFor(HttpProblem.from(error, log)));
        // A refused client could otherwise keep knocking on the same connection.
        setImmediate(() => socket.conn.close());
      },
    );
  });
  namespace.on("connection", (socket) => {
    serve(socket, admissions.get(socket) as Admission);
    admissions.delete(socket);
  });
}

function refusalFor({ status, message }: HttpProblem): SocketRefusal {
  return status >= 500 ? new SocketRefusal("unavailable", message, true) : new SocketRefusal("invalid", message);
}

export function turnAway(socket: Socket, { data }: SocketRefusal): void {
  socket.emit("refused", data);
  socket.disconnect(true);
}

/** Cuts off a client that sends too much. Returns a function that gives back what the last message cost. */
export function limitTraffic(socket: Socket): () => void {
  let allowance = MESSAGE_BURST;
  let checkedAt = performance.now();
  let lastCost = 0;
  socket.conn.on("packet", ({ data }: { data?: string | Buffer }) => {
    const bytes = Buffer.byteLength(data ?? "");
    const now = performance.now();
    lastCost = 1 + bytes / BYTES_PER_MESSAGE;
    allowance = Math.min(MESSAGE_BURST, allowance + ((now - checkedAt) / 1000) * MESSAGES_PER_SECOND) - lastCost;
    checkedAt = now;
    if (bytes > limits.messageBytes) {
      const message = `A message may hold at most ${limits.messageBytes} bytes; one held ${bytes}.`;
      turnAway(socket, new SocketRefusal("invalid", message, true));
    } else if (allowance < 0) {
      turnAway(socket, new SocketRefusal("invalid", `Send at most ${MESSAGES_PER_SECOND} messages a second.`, true));
    }
  });
  return () => {
    allowance += lastCost;
  };
}
