import { limits, type Page } from "@warpwatch/model";
import { z } from "zod";
import { HttpProblem } from "./problem";

export const pageQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(limits.pageSize).default(limits.pageSize),
  cursor: z.string().max(4096).optional().describe("The `next` of the page before."),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

export const writeCursor = (key: unknown): string => Buffer.from(JSON.stringify(key)).toString("base64url");

export function readCursor<Key>(cursor: string, schema: z.ZodType<Key>): Key {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw HttpProblem.atField(400, "cursor", "is not the `next` of an earlier page");
  }
}

const collator = new Intl.Collator("en", { numeric: true });

/** gpu-2 comes before gpu-10, and only equal texts tie. */
export const naturalOrder = (a: string, b: string): number =>
  a === b ? 0 : collator.compare(a, b) || (a < b ? -1 : 1);

function compareKeys(a: readonly string[], b: readonly string[]): number {
  for (const [index, left] of a.entries()) {
    const right = b[index] ?? "";
    if (left !== right) return naturalOrder(left, right);
  }
  return 0;
}

/** The cursor is the last item's key, so items that come or go between pages shift nothing. */
export function pageOf<Source, Item>(
  all: readonly Source[],
  { limit, cursor }: PageQuery,
  keyOf: (source: Source) => string[],
  itemOf: (source: Source) => Item,
): Page<Item> {
  const after = cursor ? readCursor(cursor, z.array(z.string())) : null;
  const rest = all
    .map((source) => ({ source, key: keyOf(source) }))
    .filter(({ key }) => after === null || compareKeys(key, after) > 0)
    .sort((a, b) => compareKeys(a.key, b.key));
  return {
    items: rest.slice(0, limit).map(({ source }) => itemOf(source)),
    next: rest.length > limit ? writeCursor(rest[limit - 1]?.key) : null,
  };
}
