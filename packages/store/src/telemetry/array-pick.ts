import type { Queryable } from "../pool";

/** `page` is a query's text from FROM to LIMIT, and `values` are its parameters. */
export interface PageQuery {
  page: string;
  values: number[];
}

/** Which parallel arrays of a table to read, and a type that holds each of their elements exactly. */
export interface ArrayColumns {
  names: readonly string[];
  type: "float4" | "float8";
}

/** Is given one metric's element from each array. `picked` is overwritten after the call. */
export type PickVisitor = (minute: number, metric: number, picked: Readonly<Float64Array>) => void;

/** PostgreSQL's binary form of a two-dimensional array: a header, then each element's length, -1 for null, and bytes. */
const HEADER_BYTES = 28;
const LENGTH_BYTES = 4;

/**
 * Visits those of the `wanted` metrics that a page's rows know, and gives the rows' minutes. A page travels as one
 * array in binary, since printing and parsing every number of every metric would be most of a long chart's cost.
 */
export async function pickFromArrays(
  sql: Queryable,
  { page, values }: PageQuery,
  { names, type }: ArrayColumns,
  wanted: readonly number[],
  visit: PickVisitor,
): Promise<number[]> {
  if (wanted.length === 0) return [];
  const places = wanted.map((metric, at) => `array_position(metrics, ${Math.trunc(metric)}::smallint) AS place_${at}`);
  const elements = wanted.flatMap((_, at) => names.map((name) => `${name}[place_${at}]`));
  const { rows } = await sql.query<{ minutes: string | null; picked: string | null }>(
    `SELECT json_agg(minute)::text AS minutes,
            encode(array_send(array_agg(ARRAY[${elements}]::${type}[])), 'base64') AS picked
     FROM (SELECT ${["minute", ...names, ...places]} ${page}) AS page`,
    values,
  );
  const minutes: number[] = JSON.parse(rows[0]?.minutes ?? "[]");
  visitAll(Buffer.from(rows[0]?.picked ?? "", "base64"), minutes, wanted, new Float64Array(names.length), visit);
  return minutes;
}

function visitAll(
  bytes: Buffer,
  minutes: readonly number[],
  wanted: readonly number[],
  picked: Float64Array,
  visit: PickVisitor,
): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let position = HEADER_BYTES;
  for (const minute of minutes) {
    for (const metric of wanted) {
      let isKnown = true;
      for (let at = 0; at < picked.length; at++) {
        const length = view.getInt32(position);
        position += LENGTH_BYTES;
        if (length < 0) isKnown = false;
        else picked[at] = length === 4 ? view.getFloat32(position) : view.getFloat64(position);
        position += Math.max(0, length);
      }
      if (isKnown) visit(minute, metric, picked);
    }
  }
}
