import { type ReactNode, useState } from "react";
import { Notice } from "../ui/status";
import styles from "./charts.module.css";
import type { ChartSpec } from "./lines";
import { type Mark, marksWithin } from "./marks";
import { type Cursor, TimeChart } from "./time-chart";
import type { Timeline } from "./use-timeline";

interface ChartGridProps {
  timeline: Timeline;
  charts: ChartSpec[];
  marks?: Mark[];
  compact?: boolean;
}

/** Charts that share one range and one crosshair. */
export function ChartGrid({ timeline, charts, marks = [], compact }: ChartGridProps): ReactNode {
  const [cursor, setCursor] = useState<Cursor>(null);
  const shown = marksWithin(marks, timeline.span);
  return (
    <>
      {timeline.error && <Notice tone="fault">The history could not be loaded. {timeline.error.message}</Notice>}
      <div className={styles.grid} data-compact={compact} aria-busy={timeline.loading}>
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
