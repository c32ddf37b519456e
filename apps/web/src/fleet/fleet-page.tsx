"use client";

import { type ReactNode, useMemo } from "react";
import { useAllowed } from "../access/visitor";
import { ChartGrid } from "../charts/chart-grid";
import { type ChartSpec, metricChart } from "../charts/lines";
import { RangePicker } from "../charts/range-picker";
import { useTimeline } from "../charts/use-timeline";
import { AddHostButton } from "../enrol/add-host";
import { counted } from "../lib/format";
import { changeQuery, useQuery } from "../lib/use-query";
import { useFleet, useNow } from "../live/hooks";
import { Button } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Empty, Loading, Muted, Row, Spread, Title } from "../ui/layout";
import { filterHosts, groupHosts, parseFleetQuery, sortHosts } from "./filter";
import { HeatLegend } from "./heat-map";
import { HostList } from "./host-list";
import { type HostView, viewsOf } from "./model";
import { Summary } from "./summary";
import { NO_FILTERS, Toolbar } from "./toolbar";
import { totalsOf } from "./totals";

const HEAT_MAP_FROM_GPUS = 1000;
const DEFAULT_RANGE = "1h";

const charts: ChartSpec[] = [
  { ...metricChart("utilizationPercent"), title: "Mean utilisation" },
  { ...metricChart("memoryUsedBytes"), title: "Total memory used" },
  { ...metricChart("powerWatts"), title: "Total power" },
];

function FleetHistory(): ReactNode {
  const timeline = useTimeline({ path: "/fleet/history", charts, defaultRange: DEFAULT_RANGE });
  return <ChartGrid timeline={timeline} charts={charts} compact />;
}

function NoHosts(): ReactNode {
  return (
    <Empty title="No hosts yet">
      <p>
        {useAllowed("operator")
          ? "Add a GPU machine with one copied command. It appears here within seconds."
          : "Ask an operator or an admin to add a GPU machine. It appears here within seconds."}
      </p>
      <AddHostButton kind="primary" />
      <p>No GPU at hand? This shows a made-up fleet:</p>
      <Copyable text="npm run demo -- --listen 127.0.0.1:4681" />
    </Empty>
  );
}

function Fleet({ hosts }: { hosts: HostView[] }): ReactNode {
  const query = parseFleetQuery(useQuery());
  const totals = totalsOf(hosts);
  const shown = sortHosts(filterHosts(hosts, query), query.sort);
  const shownGpus = shown.reduce((sum, { gpus }) => sum + gpus.length, 0);
  const view = query.view ?? (shownGpus >= HEAT_MAP_FROM_GPUS ? "heat" : "rows");
  return (
    <>
      <Spread>
        <Row>
          <h1>Fleet</h1>
          <Muted>{`${counted(totals.hosts, "host")} · ${counted(totals.gpus, "GPU")}`}</Muted>
        </Row>
        <Row>
          <RangePicker defaultRange={DEFAULT_RANGE} shortest="15m" />
          <AddHostButton kind="primary" />
        </Row>
      </Spread>
      <Summary totals={totals} />
      <FleetHistory />
      <Toolbar hosts={hosts} query={query} view={view} />
      {view === "heat" && <HeatLegend />}
      {shown.length > 0 ? (
        <HostList groups={groupHosts(shown, query.group)} view={view} />
      ) : (
        <Empty title="Nothing matches">
          <Button onClick={() => changeQuery(NO_FILTERS)}>Clear the filters</Button>
        </Empty>
      )}
    </>
  );
}

export function FleetPage(): ReactNode {
  const fleet = useFleet();
  const now = useNow();
  const hosts = useMemo(() => fleet && viewsOf([...fleet.values()], now), [fleet, now]);
  return (
    <>
      <Title>Fleet</Title>
      {hosts?.length ? (
        <Fleet hosts={hosts} />
      ) : (
        <>
          <h1>Fleet</h1>
          {hosts ? <NoHosts /> : <Loading />}
        </>
      )}
    </>
  );
}
