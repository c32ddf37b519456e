import { type ReactNode, useCallback, useEffect, useRef } from "react";
import { inAFrame } from "../lib/frames";
import { useOnScreen } from "../lib/use-element";
import { Plot } from "./plot";
import type { Span } from "./range";
import type { Scene } from "./scene";

export function PlotCanvas({ scene, onZoom }: { scene: Scene; onZoom(span: Span): void }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const plot = useRef<Plot | null>(null);
  const onScreen = useOnScreen(canvas);
  const latest = useRef({ scene, onZoom });
  // These two never change, so a draw that is still waiting keeps its place when a newer scene comes.
  const make = useCallback(() => {
    if (canvas.current)
      plot.current ??= new Plot(canvas.current, latest.current.scene, (span) => latest.current.onZoom(span));
  }, []);
  const draw = useCallback(() => plot.current?.draw(latest.current.scene), []);
  useEffect(() => {
    latest.current.onZoom = onZoom;
  }, [onZoom]);
  useEffect(() => {
    latest.current.scene = scene;
    if (!onScreen) return;
    // Frames do not come to a hidden tab, so nothing is drawn there either.
    if (!plot.current) inAFrame(make);
    inAFrame(draw);
  }, [scene, onScreen, make, draw]);
  useEffect(
    () => () => {
      plot.current?.destroy();
      plot.current = null;
    },
    [],
  );
  return <canvas ref={canvas} />;
}
