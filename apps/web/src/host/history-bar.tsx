import type { ReactNode } from "react";
import type { Preset } from "../charts/range";
import { RangePicker } from "../charts/range-picker";
import type { Timeline } from "../charts/use-timeline";
import { HOUR, secondsOf } from "../lib/time";
import { Button } from "../ui/controls";
import { Muted, Row, Spread } from "../ui/layout";

export const DEFAULT_RANGE: Preset = "15m";

/** The line above a host's or GPU's charts. `sampledAt` is when it last reported. */
export function HistoryBar({ timeline, sampledAt }: { timeline: Timeline; sampledAt: string | null }): ReactNode {
  const { span, stepSeconds, loading, show } = timeline;
  const last = sampledAt === null ? null : secondsOf(sampledAt);
  const step =
    stepSeconds % HOUR === 0
      ? `${stepSeconds / HOUR} h`
      : stepSeconds % 60 === 0
        ? `${stepSeconds / 60} min`
        : `${stepSeconds} s`;
  return (
    <Spread>
      <Row>
        <h2>History</h2>
        {last !== null && last < span.from ? (
          <Button onClick={() => show({ from: last - (span.to - span.from), to: last })}>Show the last samples</Button>
        ) : (
          !loading && <Muted>{stepSeconds === 1 ? "every second" : `mean and range over ${step}`} · drag to zoom</Muted>
        )}
      </Row>
      <RangePicker defaultRange={DEFAULT_RANGE} />
    </Spread>
  );
}
