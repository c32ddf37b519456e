import { useMemo } from "react";

/** The same object for as long as `value`, which must be plain JSON, has the same content. */
export function useStable<Value>(value: Value): Value {
  const text = JSON.stringify(value);
  return useMemo(() => JSON.parse(text), [text]);
}
