import { type KeyboardEvent, type PointerEvent, type ReactNode, useMemo, useState } from "react";
import { formatMoment } from "../lib/time";
import { useStable } from "../lib/use-stable";
import { usePalette } from "../lib/use-theme";
import { Status } from "../ui/status";
import { Term } from "../ui/term";
import { Band, BandLegend, Bands, bandReadout } from "../verdicts/band";
import styles from "./charts.module.css";
import { lazyCanvas } from "./lazy-canvas";
import { Legend, readout } from "./legend";
import { type ChartSpec, linesOf, showsVerdicts } from "./lines";
import type { Mark } from "./marks";
import { zoomed } from "./range";
import { INSET, type Scene } from "./scene";
import type { Timeline } from "./use-timeline";

const PlotCanvas = lazyCanvas(async () => (await import("./plot-canvas")).PlotCanvas);

/** Where the crosshair is, as a share of the time axis, so that it stays under the pointer while a live chart moves. */
export type Cursor = number | null;

const KEY_MOVES: Record<string, number> = {
  ArrowLeft: -0.01,
  ArrowRight: 0.01,
  PageDown: -0.1,
  PageUp: 0.1,
  Home: -1,
  End: 1,
};
const KEY_ZOOMS: Record<string, number> = { "+": 0.5, "=": 0.5, "-": 2 };

const percent = (share: number): string => `${share * 100}%`;

interface TimeChartProps {
  spec: ChartSpec;
  timeline: Timeline;
  marks: Mark[];
  cursor: Cursor;
  onCursor(cursor: Cursor): void;
}

export function TimeChart({ spec: given, timeline, marks, cursor, onCursor }: TimeChartProps): ReactNode {
  const { span, stepSeconds, pointsOf } = timeline;
  const palette = usePalette();
  const spec = useStable(given);
  const [chosen, setChosen] = useState<string | null>(null);
  const lines = useMemo(() => linesOf(spec, pointsOf), [spec, pointsOf]);
  const only = lines.some(({ label }) => label === chosen) ? chosen : null;
  const isBands = showsVerdicts(spec);
  const scene = useMemo((): Scene => {
    const drawn = lines.map((line) => (only === null || line.label === only ? line : { ...line, points: [] }));
    return { lines: isBands ? [] : drawn, unit: spec.unit, ceiling: spec.ceiling ?? null, span, stepSeconds, palette };
  }, [lines, isBands, only, spec, span, stepSeconds, palette]);
  const seconds = span.to - span.from;
  const second = cursor === null ? null : Math.round(span.from + cursor * seconds);
  const values = lines.map((line) =>
    isBands
      ? bandReadout(line, timeline, second ?? line.points.at(-1)?.x ?? span.to)
      : readout(line, spec, timeline, second),
  );
  const showsPeaks = second === null && !timeline.range.live && spec.unit !== "flags";
  const unnamed = spec.unit !== "flags" && lines.length === 1 && spec.explanation === lines[0]?.explanation;
  const isEmpty = !timeline.loading && lines.every(({ points }) => (points.at(-1)?.x ?? 0) + stepSeconds < span.from);
  const reportsFlags = spec.unit === "flags" && spec.lines.some((line) => pointsOf(line).length > 0);
  const whenEmpty = reportsFlags
    ? "None in this range"
    : (timeline.range.live && spec.whenEmpty) || "No samples in this range";

  function onPointer({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = (clientX - left - INSET.left) / (width - INSET.left - INSET.right);
    onCursor(share >= 0 && share <= 1 ? share : null);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [move, factor] = [KEY_MOVES[event.key], KEY_ZOOMS[event.key]];
    if (event.key === "Escape") onCursor(null);
    if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
    event.preventDefault();
    if (move) onCursor(Math.min(1, Math.max(0, (cursor ?? 1) + move)));
    if (factor) timeline.show(zoomed(span, factor, cursor ?? 0.5));
  }

  return (
    <section className={styles.chart} aria-label={`${spec.title} chart`}>
      <div className={styles.head}>
        <h3>{spec.explanation ? <Term means={spec.explanation}>{spec.title}</Term> : spec.title}</h3>
        {isBands ? (
          <BandLegend lines={lines} timeline={timeline} />
        ) : (
          <Legend
            lines={lines}
            values={values}
            unnamed={unnamed}
            showsPeaks={showsPeaks}
            only={only}
            onOnly={setChosen}
          />
        )}
      </div>
      <div
        className={styles.plot}
        role="slider"
        tabIndex={0}
        aria-label={`${spec.title}: arrow keys move the crosshair, plus and minus zoom`}
        aria-valuemin={span.from}
        aria-valuemax={span.to}
        aria-valuenow={second ?? span.to}
        aria-valuetext={[
          formatMoment(second ?? span.to),
          ...lines.map(({ label }, at) => `${label} ${values[at]}`),
        ].join(", ")}
        onPointerDown={onPointer}
        onPointerMove={onPointer}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && onCursor(null)}
        onBlur={() => onCursor(null)}
        onKeyDown={onKeyDown}
      >
        <PlotCanvas scene={scene} onZoom={timeline.show} />
        <div className={styles.overlay} style={INSET}>
          {isBands && <Bands lines={lines} timeline={timeline} second={second} />}
          {spec.band && (
            <div className={styles.strip}>
              <Band points={pointsOf(spec.band)} timeline={timeline} />
            </div>
          )}
          {isEmpty && <span className={styles.note}>{whenEmpty}</span>}
          {marks.map(({ second: at, until = at, text, tone }) => (
            <div
              key={at}
              className={styles.mark}
              style={{ left: percent((at - span.from) / seconds), width: percent((until - at) / seconds) }}
            >
              <span title={text}>
                <Status tone={tone}>{null}</Status>
              </span>
            </div>
          ))}
          {cursor !== null && second !== null && (
            <>
              <div className={styles.crosshair} style={{ left: percent(cursor) }} />
              <div className={styles.moment} style={{ left: percent(cursor), translate: percent(-cursor) }}>
                {formatMoment(second)}
              </div>
            </>
          )}
        </div>
      </div>
    </section>
  );
}
