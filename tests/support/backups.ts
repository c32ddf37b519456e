import { decode, encode, type Source } from "../../packages/store/src/backup/format";
import { queryAt } from "./postgres";

export const sourceOf = (bytes: Buffer, chunkBytes = 2 ** 16): Source => ({
  size: bytes.length,
  async *read(start, end) {
    for (let at = start; at < end; at += chunkBytes) yield bytes.subarray(at, Math.min(end, at + chunkBytes));
  },
});

export async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

export const encoded = async (records: unknown[]) => Buffer.concat(await all(encode(records)));
export const recordsIn = (backup: Buffer) => all(decode(sourceOf(backup)));

/** What a restore changes on purpose. */
const SETTLED = /^public\.(_prisma_migrations|leases|audit_entries)/;

/** Every row of every table and partition, and every sequence, found without the backup's own code. */
export async function contentsOf(databaseUrl: string, without = SETTLED) {
  const found = await queryAt(
    databaseUrl,
    `
    SELECT schemaname || '.' || tablename AS name,
      query_to_xml(format('SELECT whole::text COLLATE "C" FROM %I.%I AS whole ORDER BY 1', schemaname, tablename), true, false, '')::text AS content
    FROM pg_tables WHERE schemaname IN ('public', 'telemetry')
    UNION ALL SELECT schemaname || '.' || sequencename, last_value::text FROM pg_sequences`,
  );
  return Object.fromEntries(
    found.filter(({ name }) => !without.test(name)).map(({ name, content }) => [name, content]),
  );
}
