type Write = (details: object, message: string) => void;

/** The part of pino that the store uses. */
export interface Log {
  info: Write;
  warn: Write;
  error: Write;
}
