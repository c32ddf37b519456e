export interface XyScene {
  /** "time" is in seconds since 1970, and "bytes" has a logarithmic axis. */
  xUnit: string;
  yUnit: string;
  /** An alarming line is drawn as warning signs, which nothing joins. */
  lines: { name: string; points: [x: number, y: number][]; isAlarming?: boolean }[];
  /** Upright lines, each with a few words. */
  dividers?: { x: number; text: string }[];
}
