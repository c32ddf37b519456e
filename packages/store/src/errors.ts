import { UserError } from "@warpwatch/model";

/** Lost connections, a server that is starting, stopping or out of something, timeouts, and deadlocks. */
const PASSING_SQL_STATE = /^(08...|53...|57...|58...|28...|3D000|25006|25P03|40001|40P01|55P03)$/;
const NETWORK_CODE = /^E(CONN[A-Z]+|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOST[A-Z]+|NET[A-Z]+|ADDRNOTAVAIL|AGAIN)$/;
const PRISMA_CODE = /^P(1000|1001|1002|1003|1008|1010|1011|1017|2024|2028|2034|2037)$/;
/** A failed COMMIT reaches the caller as the adapter's error, which has only a kind. */
const ADAPTER_KIND = /^(ConnectionClosed|DatabaseNotReachable|SocketTimeout|TlsConnectionError)$/;
/** pg gives these failures no code. */
const PG_MESSAGE = /Connection terminated|timeout exceeded when trying to connect|is not queryable|timeout expired/;

/** A connection was turned away because of a restore. Its code is PostgreSQL's for "cannot connect now". */
export class FencedError extends Error {
  readonly code = "57P03";
}

/** The database is another release's, which must never be taken for damage. */
export class OtherReleaseError extends UserError {}

interface Failure {
  code?: unknown;
  originalCode?: unknown;
  kind?: unknown;
  syscall?: unknown;
  message?: unknown;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

/** The error and what it wraps: Prisma keeps the driver's error two levels down. */
function layersOf(error: unknown): Failure[] {
  if (typeof error !== "object" || error === null) return [];
  const failure: Failure = error;
  return [failure, ...layersOf(failure.meta?.driverAdapterError ?? failure.cause)];
}

const codesOf = (error: unknown): string[] =>
  layersOf(error).map(({ code, originalCode }) => `${originalCode ?? code}`);

export const hasCode = (error: unknown, code: string): boolean => codesOf(error).includes(code);

/** Whether the database is down or overloaded, so that the same call may work later; as against a bug. */
export function isUnavailable(error: unknown): boolean {
  return (
    codesOf(error).some((code) => PASSING_SQL_STATE.test(code) || NETWORK_CODE.test(code) || PRISMA_CODE.test(code)) ||
    layersOf(error).some(
      ({ kind, syscall, message }) =>
        syscall === "connect" || ADAPTER_KIND.test(`${kind}`) || PG_MESSAGE.test(`${message}`),
    )
  );
}

export function isUniqueViolation(error: unknown): boolean {
  return hasCode(error, "P2002") || hasCode(error, "23505");
}
