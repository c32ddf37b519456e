export interface PickedRow {
  minute: number;
  picked: Buffer;
}

type Picked<Name extends string> = { minute: number; metrics: number[] } & Record<Name, number[]>;

/** PostgreSQL's binary form of an array: a header, then each element's length, -1 for null, and its bytes. */
const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;
const FLOAT_BYTES = 8;

/**
 * Takes a few metrics from a row's parallel arrays. They travel as one array in binary, since printing and parsing
 * every number of every metric would be most of a long chart's cost.
 */
export class ArrayPick<Name extends string> {
  /** For a select list. */
  readonly sql: string;

  constructor(
    private readonly arrays: readonly Name[],
    private readonly wanted: readonly number[],
  ) {
    const placeOf = (metric: number): string => `array_position(metrics, ${Math.trunc(metric)}::smallint)`;
    const elements = wanted.flatMap((metric) => arrays.map((array) => `${array}[${placeOf(metric)}]`));
    this.sql = `array_send(ARRAY[${elements.join(", ")}]::float8[]) AS picked`;
  }

  read({ minute, picked }: PickedRow): Picked<Name> {
    const metrics: number[] = [];
    const columns = {} as Record<Name, number[]>;
    for (const array of this.arrays) columns[array] = [];
    let position = HEADER_BYTES;
    for (const metric of this.wanted) {
      if (picked.readInt32BE(position) < 0) {
        position += LENGTH_BYTES * this.arrays.length;
        continue;
      }
      metrics.push(metric);
      for (const array of this.arrays) {
        columns[array].push(picked.readDoubleBE(position + LENGTH_BYTES));
        position += LENGTH_BYTES + FLOAT_BYTES;
      }
    }
    return Object.assign(columns, { minute, metrics });
  }
}
