import type { Unit } from "@warpwatch/model";
import type { Palette } from "../lib/use-theme";
import type { Line } from "./lines";
import type { Span } from "./range";

/** Fixed, so that charts line up and the crosshair can be laid over them without asking chart.js. */
export const INSET = { left: 72, right: 10, top: 8, bottom: 22 };

export interface Scene {
  lines: Line[];
  unit: Unit;
  ceiling: number | null;
  span: Span;
  stepSeconds: number;
  palette: Palette;
}
