import type { ReactNode } from "react";
import type { Preset } from "../charts/range";
import { RangePicker } from "../charts/range-picker";
import type { Timeline } from "../charts/use-timeline";
import { formatDuration, secondsOf } from "../lib/time";
import { Button } from "../ui/controls";
import { Muted, Row, Spread } from "../ui/layout";
import { Term } from "../ui/term";

export const DEFAULT_RANGE: Preset = "15m";

const READING =
  "A line is the mean, and the band around it runs from the lowest sample to the highest. A break is a time with no samples.";

/** The line above a host's or GPU's charts. `sampledAt` is when it last reported. */
export function HistoryBar({ timeline, sampledAt }: { timeline: Timeline; sampledAt: string | null }): ReactNode {
  const { span, stepSeconds, loading, show } = timeline;
  const last = sampledAt === null ? null : secondsOf(sampledAt);
  return (
    <Spread>
      <Row>
        <h2>History</h2>
        {last !== null && last < span.from ? (
          <Button onClick={() => show({ from: last - (span.to - span.from), to: last })}>Show the last samples</Button>
        ) : (
          !loading && (
            <Muted>
              <Term means={READING}>steps of {formatDuration(stepSeconds)}</Term> · drag to zoom
            </Muted>
          )
        )}
      </Row>
      <RangePicker defaultRange={DEFAULT_RANGE} />
    </Spread>
  );
}
