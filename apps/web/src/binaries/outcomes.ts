import type { HostBinaries, InspectedFile, Start } from "@warpwatch/model";
import { joinKnown } from "../lib/fact-text";
import { formatValue } from "../lib/format";
import { naturalOrder } from "../lib/order";
import type { Tone } from "../ui/status";

export type HostFile = HostBinaries["files"][number];

export const outcomes: Record<Start["outcome"], { words: string; tone: Tone }> = {
  fails: { words: "does not start", tone: "fault" },
  jit: { words: "starts by JIT", tone: "warning" },
  native: { words: "starts natively", tone: "good" },
  "no-gpu-code": { words: "has no GPU code", tone: "plain" },
};

/** A file that could not be read comes after those that are known to have a problem. */
const ranks = { fails: 0, jit: 1, unread: 2, native: 3, "no-gpu-code": 4 };

function rankOf({ error, starts }: InspectedFile): number {
  return error ? ranks.unread : Math.min(ranks["no-gpu-code"], ...starts.map(({ outcome }) => ranks[outcome]));
}

export function gravestFirst(files: readonly HostFile[]): HostFile[] {
  return files.toSorted((one, other) => rankOf(one) - rankOf(other) || naturalOrder(one.path, other.path));
}

/** The tone of the worst start, or null when all is well. */
export function binariesTone(binaries: HostBinaries | null): Tone | null {
  const starts = binaries?.files.flatMap((file) => file.starts) ?? [];
  const worst = (["fails", "jit"] as const).find((bad) => starts.some(({ outcome }) => outcome === bad));
  return worst ? outcomes[worst].tone : null;
}

export function sharesText({
  nativePercent,
  jitPercent,
  unusablePercent,
}: NonNullable<Start["shares"]>): string | null {
  const share = (percent: number, words: string): string | false =>
    percent > 0 && `${formatValue("percent", percent)} ${words}`;
  return joinKnown([share(nativePercent, "native"), share(jitPercent, "by JIT"), share(unusablePercent, "unusable")]);
}

/** The fix without its list of flags, which the page offers one by one to copy. */
export function fixText({ fix, flags }: Start): string | null {
  return flags ? (fix?.split(`: nvcc ${flags.nvcc}`)[0] ?? null) : fix;
}
