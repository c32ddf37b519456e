import { UserError } from "@warpwatch/model";
import { Option } from "commander";

export const redisFlag = (): Option =>
  new Option("--redis-url <url>", "the Redis through which hubs on one PostgreSQL pass live samples").env("REDIS_URL");

function isRedisUrl(text: string): boolean {
  try {
    const { protocol, hostname, username, password, pathname, search } = new URL(text);
    decodeURIComponent(username + password);
    return /^rediss?:$/.test(protocol) && hostname !== "" && /^\/?\d*$/.test(pathname) && search === "";
  } catch {
    return false;
  }
}

/** Checked here, since commander would quote a wrong one with its password. */
export function readRedisUrl(given: string | undefined, databaseUrl: string | undefined): string | undefined {
  if (!given) return undefined;
  if (!databaseUrl) {
    throw new UserError(
      "REDIS_URL joins several hubs, and the embedded database serves only one. Set DATABASE_URL too, or unset REDIS_URL.",
    );
  }
  if (isRedisUrl(given)) return new URL(given).href;
  throw new UserError(
    "REDIS_URL must look like redis://:PASSWORD@HOST:6379, or rediss://… for TLS, with the password percent-encoded.",
  );
}
