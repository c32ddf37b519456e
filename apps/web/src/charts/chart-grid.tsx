import { type CSSProperties, type ReactNode, useRef, useState } from "react";
import { useWidth } from "../lib/use-element";
import { Notice } from "../ui/status";
import styles from "./charts.module.css";
import type { ChartSpec } from "./lines";
import { type Mark, marksWithin } from "./marks";
import { type Cursor, TimeChart } from "./time-chart";
import type { Timeline } from "./use-timeline";

const CHART_PIXELS = { full: 430, compact: 300 };

interface ChartGridProps {
  timeline: Timeline;
  charts: ChartSpec[];
  marks?: Mark[];
  compact?: boolean;
}

/** Charts that share one range and one crosshair. */
export function ChartGrid({ timeline, charts, marks = [], compact }: ChartGridProps): ReactNode {
  const [cursor, setCursor] = useState<Cursor>(null);
  const grid = useRef<HTMLDivElement>(null);
  const fitting = Math.floor(useWidth(grid) / CHART_PIXELS[compact ? "compact" : "full"]);
  const columns = Math.max(1, Math.min(fitting, charts.length));
  // The first chart takes up the places that the last row would leave empty.
  const layout = { "--columns": columns, "--first-span": 1 + ((columns - (charts.length % columns)) % columns) };
  const shown = marksWithin(marks, timeline.span);
  return (
    <>
      {timeline.error && <Notice tone="fault">The history could not be loaded. {timeline.error.message}</Notice>}
      <div
        ref={grid}
        style={layout as CSSProperties}
        className={styles.grid}
        data-compact={compact}
        aria-busy={timeline.loading}
      >
        {charts.map((spec) => (
          <TimeChart
            key={spec.title}
            spec={spec}
            timeline={timeline}
            marks={shown}
            cursor={cursor}
            onCursor={setCursor}
          />
        ))}
      </div>
    </>
  );
}
