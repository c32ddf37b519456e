import { useEffect, useEffectEvent, useState } from "react";

/** Of the keys wanted, those to draw now: a few more in each frame, so that no one task draws a screenful. */
export function useGradually<Key>(wanted: readonly Key[], perFrame: number): ReadonlySet<Key> {
  const [drawn, setDrawn] = useState<ReadonlySet<Key>>(new Set());
  const missing = wanted.filter((key) => !drawn.has(key));
  const shown = new Set([...wanted.filter((key) => drawn.has(key)), ...missing.slice(0, perFrame)]);
  const noteDrawn = useEffectEvent(() => setDrawn(shown));
  const unfinished = missing.length > 0 ? drawn : null;
  useEffect(() => {
    if (!unfinished) return;
    const frame = requestAnimationFrame(() => noteDrawn());
    return () => cancelAnimationFrame(frame);
  }, [unfinished]);
  return shown;
}
