import { messageOf, UserError } from "@warpwatch/model";
import type pg from "pg";
import { hasCode } from "./errors";
import { connectOnce, type Database, type Queryable } from "./pool";

const OLDEST_POSTGRESQL = 15;
const URL_SHAPE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE, with characters such as / ? # percent-encoded";

const adviceByCode: Record<string, string> = {
  ECONNREFUSED: "nothing listens there. Start PostgreSQL, or correct the host and port in DATABASE_URL",
  ENOTFOUND: "the host is unknown. Correct it in DATABASE_URL",
  "28P01": "the user or password is wrong. Correct them in DATABASE_URL",
  "3D000": "the database does not exist. Create it with createdb, or correct its name in DATABASE_URL",
};

export function serverAt(databaseUrl: string): Database {
  // "postgresql://user@/name?host=/socket" is usual, though a user with no host is not a URL.
  const url = URL.parse(databaseUrl) ?? URL.parse(databaseUrl.replace("@/", "@localhost/"));
  // An @ beyond the host means that a password was cut in two, and what looks like the address is part of it.
  if (!url || !/^postgres(ql)?:\/\//.test(databaseUrl) || url.hash !== "" || hasStrayAt(url)) {
    throw new UserError(`DATABASE_URL must look like ${URL_SHAPE}.`);
  }
  return {
    kind: "postgresql",
    description: `PostgreSQL at ${url.searchParams.get("host") ?? url.host}${url.pathname}`,
    connection: { connectionString: databaseUrl, fallback_application_name: "warpwatch", keepAlive: true },
    close: async () => {},
  };
}

function hasStrayAt({ pathname, search }: URL): boolean {
  return pathname.includes("@") || (pathname === "" && search.includes("@"));
}

/** Does some work on a connection of its own to a server that has been checked. Closing it rolls back what is open. */
export async function withConnection<Result>(
  database: Database,
  work: (sql: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = await connectOnce(database).catch((error: unknown) => {
    throw connectionRefusal(database, error);
  });
  try {
    await checkServer(client, database);
    return await work(client);
  } finally {
    await client.end();
  }
}

function connectionRefusal({ description }: Database, error: unknown): UserError {
  const advice = Object.entries(adviceByCode).find(([code]) => hasCode(error, code))?.[1];
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return new UserError(`Cannot connect to ${description}: ${advice ?? messageOf(cause)}.`);
}

export async function checkServer(sql: Queryable, { description }: Database): Promise<void> {
  const { rows } = await sql.query<{ major: number; encoding: string }>(
    "SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding",
  );
  for (const { major, encoding } of rows) {
    if (major < OLDEST_POSTGRESQL) {
      throw new UserError(`${description} is version ${major}. Warpwatch needs ${OLDEST_POSTGRESQL} or later.`);
    }
    // SQL_ASCII stores any bytes as they come; every other encoding would refuse some names.
    if (encoding !== "UTF8" && encoding !== "SQL_ASCII") {
      throw new UserError(`${description} is encoded in ${encoding}. Use one made with createdb -E UTF8 -T template0.`);
    }
  }
}
