"use client";

import type { Alert } from "@warpwatch/model";
import type { ReactNode } from "react";
import { spanOf } from "../charts/range";
import { RangePicker } from "../charts/range-picker";
import { useRange } from "../charts/use-timeline";
import { alertPath } from "../lib/paths";
import { formatDuration, formatMoment, isoOf, MINUTE, secondsOf } from "../lib/time";
import { useQuery } from "../lib/use-query";
import { useLive } from "../live/hooks";
import { TextLink } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Card, Muted, Spread } from "../ui/layout";
import { Status } from "../ui/status";
import { type Column, Table } from "../ui/table";
import { Filters } from "./filters";
import { useListing } from "./hooks";
import { More } from "./lines";
import { subjectFilters } from "./query";
import { placeOf, resolutions, toneOf } from "./standing";
import { AlertTabs } from "./tabs";

const DEFAULT_RANGE = "7d";
/** A new span starts the list from its first page again, so a live one moves seldom. */
const STEP_SECONDS = 10 * MINUTE;

const firedSecond = ({ firedAt, startedAt }: Alert): number => secondsOf(firedAt ?? startedAt);

function outcomeOf(alert: Alert): ReactNode {
  const { resolvedAt, resolution } = alert;
  if (resolvedAt === null || resolution === null) return <strong>still firing</strong>;
  return `after ${formatDuration(secondsOf(resolvedAt) - firedSecond(alert))}: ${resolutions[resolution]}`;
}

const columns: Column<Alert>[] = [
  { name: "Fired", fit: "moment", cell: (alert) => formatMoment(firedSecond(alert)) },
  { name: "Severity", cell: (alert) => <Status tone={toneOf(alert)}>{alert.severity}</Status> },
  { name: "Alert", cell: ({ id, title }) => <TextLink href={alertPath(id)}>{title}</TextLink> },
  { name: "Where", cell: placeOf },
  { name: "What", fit: "wrap", cell: ({ summary }) => <Muted>{summary}</Muted> },
  { name: "Ended", cell: outcomeOf },
];

export function AlertHistoryPage(): ReactNode {
  const { range } = useRange(DEFAULT_RANGE);
  const step = useLive(({ now }) => Math.floor(now / STEP_SECONDS) * STEP_SECONDS);
  const { from, to } = spanOf(range, step);
  const query = subjectFilters(useQuery());
  query.set("from", isoOf(from));
  query.set("to", isoOf(range.live ? to + STEP_SECONDS : to));
  const listing = useListing<Alert>(`/alert-history?limit=100&${query}`);
  return (
    <>
      <AlertTabs />
      <Spread>
        <Filters />
        <RangePicker defaultRange={DEFAULT_RANGE} shortest="1h" />
      </Spread>
      <Card title="History" about="The alerts that were firing at some time in this range, newest first.">
        <Fetched answer={listing}>
          {(alerts) => (
            <Table
              label="History"
              columns={columns}
              items={alerts}
              keyOf={({ id }) => id}
              empty="None. Choose a longer range, or fewer filters."
            />
          )}
        </Fetched>
        <More of={listing} />
      </Card>
    </>
  );
}
