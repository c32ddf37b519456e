import { type Context, use } from "react";

/** Reads a context that the shell provides, and that has no sensible default. */
export function useProvided<Value>(context: Context<Value | null>): Value {
  const value = use(context);
  if (value === null) throw new Error("This component must be inside the dashboard's shell.");
  return value;
}
