import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { inAFrame } from "../lib/frames";
import { useOnScreen } from "../lib/use-element";
import { Plot } from "./plot";
import type { Span } from "./range";
import type { Scene } from "./scene";

export function PlotCanvas({ scene, onZoom }: { scene: Scene; onZoom(span: Span): void }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const plot = useRef<Plot | null>(null);
  const onScreen = useOnScreen(canvas);
  const zoom = useEffectEvent(onZoom);
  useEffect(() => {
    if (!onScreen || !canvas.current) return;
    // Frames do not come to a hidden tab, so nothing is drawn there either.
    const element = canvas.current;
    const cancels = [
      inAFrame(() => (plot.current ??= new Plot(element, scene, (span) => zoom(span)))),
      inAFrame(() => plot.current?.draw(scene)),
    ];
    return () => {
      for (const cancel of cancels) cancel();
    };
  }, [scene, onScreen]);
  useEffect(
    () => () => {
      plot.current?.destroy();
      plot.current = null;
    },
    [],
  );
  return <canvas ref={canvas} />;
}
