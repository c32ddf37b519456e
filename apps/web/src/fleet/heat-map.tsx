import { useRouter } from "next/navigation";
import { Popover } from "radix-ui";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { describeBadge } from "../alerts/badge";
import { gpuPath, hostPath } from "../lib/paths";
import { formatAge } from "../lib/time";
import { useWidth } from "../lib/use-element";
import { describeGpu } from "./cell";
import { layOut, neighbour, pitchFor, type Square, squareAt } from "./heat-layout";
import styles from "./heat-map.module.css";
import { looks, type Shade, strengthOf } from "./heat-paint";
import type { HostView } from "./model";
import { useHeatPaint } from "./use-heat-paint";

function describe({ host, gpu }: Square): string[] {
  const lines = gpu ? describeGpu(gpu) : [host.name, "No GPUs"];
  if (host.hasOnlyHostAlerts && host.alerts) lines.push(`The host has ${describeBadge(host.alerts)}`);
  if (host.maintenance) lines.push("In maintenance");
  if (host.stale && host.age !== null) lines.push(`Last sample ${formatAge(host.age)}`);
  return host.simulated ? [...lines, "Simulated"] : lines;
}

const keepFocus = (event: Event): void => event.preventDefault();

function Pointed({ square, pitch }: { square: Square; pitch: number }): ReactNode {
  return (
    <Popover.Root open>
      <Popover.Anchor className={styles.ring} style={{ left: square.x, top: square.y, width: pitch, height: pitch }} />
      <Popover.Portal>
        <Popover.Content
          role="status"
          className={styles.card}
          sideOffset={8}
          collisionPadding={8}
          updatePositionStrategy="always"
          onOpenAutoFocus={keepFocus}
          onCloseAutoFocus={keepFocus}
        >
          {describe(square).map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

export function HeatMap({ hosts, gpusOnPage }: { hosts: readonly HostView[]; gpusOnPage: number }): ReactNode {
  const router = useRouter();
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(canvas);
  const layout = useMemo(
    () => layOut(hosts, width || innerWidth, pitchFor(gpusOnPage, width)),
    [hosts, gpusOnPage, width],
  );
  const [at, setAt] = useState(-1);
  const pointed = layout.squares[at];
  useHeatPaint(canvas, layout, width);

  function open(square: Square | undefined): void {
    if (square) router.push(square.gpu ? gpuPath(square.gpu.id) : hostPath(square.host.id));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter") open(pointed);
    const next = neighbour(layout, at, event.key);
    if (next === null) return;
    event.preventDefault();
    setAt(next);
  }

  const under = ({ nativeEvent }: MouseEvent): number => squareAt(layout, nativeEvent.offsetX, nativeEvent.offsetY);

  return (
    <div className={styles.frame}>
      <div className={styles.map}>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="Heat map of GPUs. Arrow keys move, and Enter opens one."
          style={{ height: layout.height }}
          onKeyDown={onKeyDown}
          onBlur={() => setAt(-1)}
          onMouseMove={(event) => setAt(under(event))}
          onMouseLeave={() => setAt(-1)}
          onClick={(event) => open(layout.squares[under(event)])}
        />
        {pointed && <Pointed square={pointed} pitch={layout.pitch} />}
      </div>
    </div>
  );
}

const colour = (token: string | undefined): string => (token ? `var(--${token})` : "none");

function Swatch({ use, percent }: { use: Shade; percent: number }): ReactNode {
  const { fill, outline, mark } = looks[use];
  const path = mark?.strokes.map((stroke) => `M${stroke.join(" ")}`).join("");
  return (
    <svg width={12} height={12} viewBox="0 0 1 1" strokeWidth={0.15} aria-hidden="true">
      <rect width={1} height={1} fill={colour(fill)} stroke={colour(outline)} opacity={strengthOf(use, percent)} />
      <path d={path} stroke={colour(mark?.colour)} />
    </svg>
  );
}

export function HeatLegend(): ReactNode {
  return (
    <ul className={styles.legend} aria-label="Key to the heat map">
      {(Object.keys(looks) as Shade[]).map((use) => (
        <li key={use}>
          {(use === "busy" ? [25, 60, 100] : [0]).map((percent) => (
            <Swatch key={percent} use={use} percent={percent} />
          ))}
          {looks[use].label}
        </li>
      ))}
    </ul>
  );
}
