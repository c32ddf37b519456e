import { type RefObject, useEffect, useRef } from "react";
import { usePalette } from "../lib/use-theme";
import type { HeatLayout } from "./heat-layout";
import { type Painting, paintHeat } from "./heat-paint";

export function useHeatPaint(canvas: RefObject<HTMLCanvasElement | null>, layout: HeatLayout, width: number): void {
  const palette = usePalette();
  const painted = useRef<Painting>(null);
  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || width === 0) return;
    const paint = (before: Painting | null): void => {
      painted.current = { layout, palette, width, pixelRatio: devicePixelRatio };
      paintHeat(context, painted.current, before);
    };
    paint(painted.current);
    // A browser that is short of memory empties its canvases.
    const repaint = (): void => paint(null);
    context.canvas.addEventListener("contextrestored", repaint);
    return () => context.canvas.removeEventListener("contextrestored", repaint);
  }, [canvas, layout, palette, width]);
}
