import type { Queryable } from "../pool";

/** Runs a query for one page of rows. `page` is its text from FROM to LIMIT, and `values` are its parameters. */
export type PageReader<Row> = (page: string, values: number[]) => Promise<Row[]>;

type Picked<Name extends string> = { minute: number; metrics: number[] } & Record<Name, number[]>;

/** PostgreSQL's binary form of a two-dimensional array: a header, then each element's length, -1 for null, and bytes. */
const HEADER_BYTES = 28;
const LENGTH_BYTES = 4;
const FLOAT_BYTES = 8;

/**
 * Takes the `wanted` metrics from rows of parallel arrays. A page travels as one array in binary, since printing and
 * parsing every number of every metric would be most of a long chart's cost.
 */
export function pickFromArrays<Name extends string>(
  sql: Queryable,
  arrays: readonly Name[],
  wanted: readonly number[],
): PageReader<Picked<Name>> {
  const places = wanted.map((metric, at) => `array_position(metrics, ${Math.trunc(metric)}::smallint) AS place_${at}`);
  const elements = wanted.flatMap((_, at) => arrays.map((array) => `${array}[place_${at}]`));
  return async (page, values) => {
    const { rows } = await sql.query<{ picked: Buffer | null }>(
      `SELECT array_send(array_agg(ARRAY[${["minute", ...elements]}]::float8[] ORDER BY minute)) AS picked
       FROM (SELECT ${["minute", ...arrays, ...places]} ${page}) AS page`,
      values,
    );
    return rows[0]?.picked ? rowsOf(rows[0].picked, arrays, wanted) : [];
  };
}

function rowsOf<Name extends string>(
  bytes: Buffer,
  arrays: readonly Name[],
  wanted: readonly number[],
): Picked<Name>[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let position = HEADER_BYTES;
  const next = (): number => {
    position += LENGTH_BYTES + FLOAT_BYTES;
    return view.getFloat64(position - FLOAT_BYTES);
  };
  const rows: Picked<Name>[] = [];
  while (position < bytes.length) {
    const row = { minute: next(), metrics: [] as number[] } as Picked<Name>;
    const columns = arrays.map((array) => {
      (row as Record<Name, number[]>)[array] = [];
      return row[array];
    });
    for (const metric of wanted) {
      if (view.getInt32(position) < 0) {
        position += LENGTH_BYTES * arrays.length;
        continue;
      }
      row.metrics.push(metric);
      for (const column of columns) column.push(next());
    }
    rows.push(row);
  }
  return rows;
}
