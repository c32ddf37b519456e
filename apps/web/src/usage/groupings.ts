import { useOutlines } from "../live/hooks";
import type { Choice } from "../ui/controls";

/** What a report can be grouped by: each label that a host has, and `current` even if none has it. */
export function useGroupings(current: string): Choice[] {
  const keys = new Set(useOutlines().flatMap((outline) => Object.keys(outline.labels)));
  const names = new Set(["user", "host", "model", ...[...keys].sort().map((key) => `label:${key}`), current]);
  return [...names].map((name) => [name, `By ${name.replace(":", " ")}`]);
}
