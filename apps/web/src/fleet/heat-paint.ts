import type { Palette } from "../lib/use-theme";
import type { HeatLayout, Square } from "./heat-layout";
import { type Gravity, gravityOf, hasProblem, type Use } from "./model";

interface Look {
  label: string;
  fill?: string;
  outline?: string;
  /** Strokes across a unit square, so that no state is told by colour alone. */
  mark?: { colour: string; strokes: [x0: number, y0: number, x1: number, y1: number][] };
}

export type Shade = Use | Gravity | "maintenance";

const exclamation: NonNullable<Look["mark"]> = {
  colour: "surface",
  strokes: [
    [0.5, 0.18, 0.5, 0.58],
    [0.5, 0.7, 0.5, 0.84],
  ],
};

export const looks: Record<Shade, Look> = {
  busy: { label: "busy, by load", fill: "load" },
  held: { label: "held but idle", fill: "load" },
  free: { label: "free", outline: "good" },
  unknown: {
    label: "not reported",
    outline: "line-strong",
    mark: { colour: "muted", strokes: [[0.25, 0.75, 0.75, 0.25]] },
  },
  maintenance: { label: "in maintenance", fill: "line", mark: { colour: "muted", strokes: [[0.25, 0.5, 0.75, 0.5]] } },
  stale: {
    label: "offline or failing",
    fill: "warning-wash",
    mark: { colour: "warning", strokes: [[0.25, 0.5, 0.75, 0.5]] },
  },
  warning: { label: "warning", outline: "warning", fill: "warning-wash", mark: { ...exclamation, colour: "warning" } },
  critical: { label: "critical", fill: "fault", mark: exclamation },
  fault: {
    label: "lost or hung",
    fill: "fault",
    mark: {
      colour: "surface",
      strokes: [
        [0.25, 0.25, 0.75, 0.75],
        [0.25, 0.75, 0.75, 0.25],
      ],
    },
  },
};

/** The opacity of a square's fill. */
export function strengthOf(use: Shade, utilizationPercent: number): number {
  return looks[use].fill === "load" ? 0.14 + 0.0086 * utilizationPercent : 1;
}

/** An alert about the host as a whole shades all its GPUs, unless some have alerts of their own to stand out. */
export function shadeOf({ host, gpu }: Pick<Square, "host" | "gpu">): Shade {
  if (host.maintenance) return "maintenance";
  if (host.stale) return "stale";
  if (gpu?.use === "fault") return "fault";
  const gravity = gravityOf(host.hasOnlyHostAlerts ? host.alerts : gpu?.alerts);
  return gravity ?? gpu?.use ?? (hasProblem(host) ? "stale" : "unknown");
}

export interface Painting {
  layout: HeatLayout;
  palette: Palette;
  width: number;
  pixelRatio: number;
}

const looksAlike = (one: Square, other: Square): boolean =>
  one.gpu?.utilizationPercent === other.gpu?.utilizationPercent && shadeOf(one) === shadeOf(other);

/** The squares that differ from what is on the canvas, or null when it has to be painted afresh. */
export function changedSquares(
  before: Painting | null,
  { layout, palette, width, pixelRatio }: Painting,
): Square[] | null {
  if (before?.palette !== palette || before.width !== width || before.pixelRatio !== pixelRatio) return null;
  if (before.layout.pitch !== layout.pitch || before.layout.squares.length !== layout.squares.length) return null;
  const changed: Square[] = [];
  let at = 0;
  for (const square of layout.squares) {
    const was = before.layout.squares[at++];
    if (was?.x !== square.x || was.y !== square.y) return null;
    if (!looksAlike(was, square)) changed.push(square);
  }
  return changed;
}

/** Paints only what has changed since `before`, which in a large fleet is little. */
export function paintHeat(context: CanvasRenderingContext2D, painting: Painting, before: Painting | null): void {
  const { layout, palette, width, pixelRatio } = painting;
  const changed = changedSquares(before, painting);
  if (!changed) {
    context.canvas.width = width * pixelRatio;
    context.canvas.height = layout.height * pixelRatio;
    context.scale(pixelRatio, pixelRatio);
  }
  // Squares lie on whole pixels of the screen, or clearing one on a zoomed page would leave its edges behind.
  const snap = (length: number): number => Math.round(length * pixelRatio) / pixelRatio;
  const size = snap(layout.pitch - (layout.pitch > 14 ? 2 : 1));
  for (const { x, y } of changed ?? []) context.clearRect(snap(x), snap(y), size, size);
  for (const [shade, squares] of byShade(changed ?? layout.squares)) {
    paintAlike(context, shade, squares, { palette, snap, size });
  }
}

function byShade(squares: Square[]): Map<Shade, Square[]> {
  const groups = new Map<Shade, Square[]>();
  for (const square of squares) {
    const shade = shadeOf(square);
    const group = groups.get(shade);
    if (group) group.push(square);
    else groups.set(shade, [square]);
  }
  return groups;
}

interface Brush {
  palette: Palette;
  snap(length: number): number;
  size: number;
}

/** Setting a colour costs more than painting a square, so it is done once for all of a shade. */
function paintAlike(context: CanvasRenderingContext2D, shade: Shade, squares: Square[], brush: Brush): void {
  const { palette, snap, size } = brush;
  const { fill, outline, mark } = looks[shade];
  if (fill) {
    context.fillStyle = palette(fill);
    for (const { x, y, gpu } of squares) {
      context.globalAlpha = strengthOf(shade, gpu?.utilizationPercent ?? 0);
      context.fillRect(snap(x), snap(y), size, size);
    }
    context.globalAlpha = 1;
  }
  if (outline) {
    context.lineWidth = 1;
    context.strokeStyle = palette(outline);
    for (const { x, y } of squares) context.strokeRect(snap(x) + 0.5, snap(y) + 0.5, size - 1, size - 1);
  }
  if (!mark) return;
  context.lineWidth = 1.5;
  context.strokeStyle = palette(mark.colour);
  for (const { x, y } of squares) {
    context.beginPath();
    for (const [x0, y0, x1, y1] of mark.strokes) {
      context.moveTo(snap(x) + x0 * size, snap(y) + y0 * size);
      context.lineTo(snap(x) + x1 * size, snap(y) + y1 * size);
    }
    context.stroke();
  }
}
