import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./processes";
import { lacks } from "./references";
import { until } from "./wait";

const DEBIAN = "/usr/lib/postgresql";
const PASSWORD = "a-password-for-tests";

/** WARPWATCH_TEST_POSTGRES names another folder of PostgreSQL's programs. */
const programs = [
  process.env.WARPWATCH_TEST_POSTGRES ?? "",
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []).reverse(),
  ...(process.env.PATH ?? "").split(delimiter),
].find((folder) => folder && existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));

export const hasPostgres = programs !== undefined;

/** For `describe.skipIf`. */
export const lacksPostgres = () => lacks(hasPostgres, "PostgreSQL", "sudo apt-get install postgresql");

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

export async function queryAt(url: string, text: string) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A throw-away server on loopback, in a time zone far from UTC. Only a `durable` one calls fsync. Call `stop` when done.
 * One in the folder `keep` is not thrown away, and starts from what is there. */
export async function startPostgres({ keep = "", durable = false } = {}) {
  const folder = keep || mkdtempSync(join(tmpdir(), "warpwatch-postgres-"));
  const data = join(folder, "data");
  const port = await freePort();
  const account = unprivilegedAccount();
  const as = { ...account, cwd: folder };
  if (account) chownSync(folder, account.uid, account.gid);
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const initdb = ["-D", data, "-U", "warpwatch", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"];
  if (!existsSync(data))
    await promisify(execFile)(join(`${programs}`, "initdb"), [...initdb, "--locale=C", "--no-sync"], as);

  const urlOf = (database: string) => `postgresql://warpwatch:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    `fsync=${durable ? "on" : "off"}`,
    "max_connections=300",
    "timezone=Asia/Kathmandu",
  ];
  const args = ["-D", data, "-p", `${port}`, ...settings.flatMap((setting) => ["-c", setting])];
  let server: ReturnType<typeof spawn> | undefined;
  let databases = 0;
  const isRunning = () => server?.exitCode === null && server.signalCode === null;

  const query = (text: string, url = urlOf("postgres")) => queryAt(url, text);

  async function start() {
    await until("PostgreSQL to start", () => {
      // It refuses to start while the last processes of a killed server are still going.
      if (!isRunning()) {
        rmSync(join(data, "postmaster.pid"), { force: true });
        server = spawn(join(`${programs}`, "postgres"), args, { ...as, stdio: "ignore" });
      }
      return query("SELECT 1");
    });
  }

  async function end(signal: NodeJS.Signals) {
    if (!server?.pid || !isRunning()) return;
    const exited = once(server, "exit");
    if (signal === "SIGKILL") {
      server.kill("SIGSTOP");
      for (const pid of childrenOf(server.pid, "")) process.kill(pid, signal);
    }
    server.kill(signal);
    await exited;
  }

  await start();
  return {
    port,
    pid: () => server?.pid ?? 0,
    /** An empty database, there from the start. */
    url: urlOf("postgres"),
    query,
    /** Gives the URL of another empty database. */
    async createDatabase(options = "") {
      const name = `test_${++databases}`;
      await query(`CREATE DATABASE ${name} ${options}`);
      return urlOf(name);
    },
    /** For SIGSTOP and SIGCONT, which reach the server and each of its processes. */
    signal(signal: NodeJS.Signals) {
      // While the server is stopped it reaps no process, so none can vanish from the list.
      server?.kill("SIGSTOP");
      if (server?.pid) for (const pid of childrenOf(server.pid, "")) process.kill(pid, signal);
      server?.kill(signal);
    },
    /** SIGKILL for the server and each of its processes. */
    kill: () => end("SIGKILL"),
    /** Starts it again after `kill`, with the same data and port. */
    start,
    async stop() {
      if (keep) return end("SIGINT");
      await end("SIGQUIT");
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** PostgreSQL will not run as root. */
function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** The ids of a process's children whose command line holds `text`. */
export function childrenOf(parent: number, text: string): number[] {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(text))
    .map((line) => line.trim().split(/\s+/, 2).map(Number))
    .flatMap(([pid, ppid]) => (pid && ppid === parent ? pid : []));
}
