import { freePort, type Running, scratchFolder, startProcess } from "./processes";
import { findProgram } from "./programs";
import { lacks } from "./references";

export const REDIS_PASSWORD = "a-redis-password-for-tests";

const program = findProgram("redis-server");

/** For `describe.skipIf`. */
export const lacksRedis = () => lacks(program !== undefined, "Redis", "sudo apt-get install redis-server");

export type Redis = Awaited<ReturnType<typeof startRedis>>;

/** A throw-away server on loopback, which `cleanUp` also ends. */
export async function startRedis() {
  const port = await freePort();
  const args = ["--port", `${port}`, "--bind", "127.0.0.1", "--requirepass", REDIS_PASSWORD];
  args.push("--save", "", "--dir", scratchFolder());
  let server!: Running;

  async function start() {
    server = startProcess(`${program}`, args);
    await server.printed(/Ready to accept connections/);
  }

  await start();
  return {
    port,
    url: `redis://:${REDIS_PASSWORD}@127.0.0.1:${port}`,
    /** For SIGSTOP and SIGCONT. It changes with each start. */
    pid: () => server.child.pid as number,
    /** SIGKILL. */
    stop: () => server.stop("SIGKILL"),
    /** Starts it again after `stop`, on the same port. */
    start,
  };
}
