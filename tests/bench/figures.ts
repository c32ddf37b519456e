/** One row of the benchmark's table. */
export interface Figure {
  measure: string;
  measured: string;
  /** Null for a figure that is given only for information. */
  target: string | null;
  met: boolean | null;
}
