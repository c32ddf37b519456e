import { Writable } from "node:stream";
import { pino } from "pino";
import { startTestHub } from "./hub";
import { sharedDatabaseUrl } from "./shared-postgres";
import { until } from "./wait";

export type Pair = Awaited<ReturnType<typeof startPair>>;

export function recordedLog() {
  const lines: string[] = [];
  const stream = new Writable({ write: (line, _encoding, done) => done(void lines.push(`${line}`)) });
  return { lines, log: pino({ level: "debug" }, stream) };
}

/** Two hubs in this process, on one new database. */
export async function startPair(redisUrl?: string) {
  const databaseUrl = await sharedDatabaseUrl();
  const { lines, log } = recordedLog();
  const owner = await startTestHub({ redisUrl }, { databaseUrl });
  const other = await startTestHub({ redisUrl, log }, { databaseUrl });
  await until("the first hub to know of the second", async () => (await owner.api.get("/status")).hubs.length === 2);
  return { owner, other, otherLog: lines, stop: () => Promise.all([owner.stop(), other.stop()]) };
}
