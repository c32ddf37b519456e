import { destination, type Logger, pino, stdTimeFunctions } from "pino";

export type Log = Logger;

export const logLevels = ["debug", "info", "warn", "error", "silent"] as const;

/** JSON lines on standard error, which leaves standard output to what a person needs to read. */
export function createLog(level: (typeof logLevels)[number]): Log {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: 2, sync: true }),
  );
}
