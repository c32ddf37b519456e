import { z } from "zod";
import { damaged, decode, type Source } from "./format";

const name = z.string().max(255);

const manifestSchema = z.object({
  createdAt: z.iso.datetime(),
  release: name,
  migrations: z.array(z.object({ name, checksum: name })).min(1),
  partitions: z.array(z.object({ tier: name, name, from: z.int32(), to: z.int32() })),
  sequences: z.array(z.object({ name, last: z.string().regex(/^-?\d{1,19}$/) })),
  tables: z.array(z.object({ name, columns: z.array(name) })),
});

/** Each value is PostgreSQL's text for it. */
const batchSchema = z.object({ table: name, rows: z.array(z.array(z.string().nullable())) });
const recordSchema = z.union([batchSchema, z.object({ rowCount: z.int() })]);

/** A backup's first record. Batches follow, and then the count of their rows. */
export type Manifest = z.infer<typeof manifestSchema>;
export type Batch = z.infer<typeof batchSchema>;

export async function manifestOf(source: Source): Promise<Manifest> {
  for await (const first of decode(source)) {
    const { data } = manifestSchema.safeParse(first);
    if (data) return data;
    break;
  }
  throw damaged("it does not begin with a list of its contents");
}

/** Ends without an error only if every row was there. */
export async function* batchesOf(source: Source): AsyncGenerator<Batch> {
  const records = decode(source);
  await records.next();
  let seen = 0;
  let isWhole = false;
  for await (const record of records) {
    const { data } = recordSchema.safeParse(record);
    if (!data || isWhole) throw damaged("it holds a record that does not belong");
    if ("rowCount" in data) {
      if (data.rowCount !== seen) break;
      isWhole = true;
    } else {
      seen += data.rows.length;
      yield data;
    }
  }
  if (!isWhole) throw damaged("rows are missing");
}
