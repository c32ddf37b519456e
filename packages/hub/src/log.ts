import { type Logger, pino, stdTimeFunctions } from "pino";

export type Log = Logger;

export const logLevels = ["debug", "info", "warn", "error", "silent"] as const;

const ignore = (): void => {};

/** JSON lines on standard error, which leaves standard output to what a person needs to read. */
export function createLog(level: (typeof logLevels)[number]): Log {
  // A full disk or a closed terminal costs lines of the log, and must not end the hub.
  process.stderr.off("error", ignore).on("error", ignore);
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    process.stderr,
  );
}
