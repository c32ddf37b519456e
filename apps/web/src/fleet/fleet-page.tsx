"use client";

import type { MetricName } from "@warpwatch/model";
import { memo, type ReactNode, useDeferredValue, useMemo } from "react";
import { useAllowed } from "../access/visitor";
import { ChartGrid } from "../charts/chart-grid";
import { type ChartSpec, metricChart } from "../charts/lines";
import { RangePicker } from "../charts/range-picker";
import { useTimeline } from "../charts/use-timeline";
import { AddHostButton } from "../enrol/add-host";
import { counted, formatNumber } from "../lib/format";
import { changeQuery, useQuery } from "../lib/use-query";
import { useFleet, useNow } from "../live/hooks";
import { Button, TextLink } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Empty, Loading, Title } from "../ui/layout";
import { filterHosts, groupHosts, parseFleetQuery, sortHosts } from "./filter";
import styles from "./fleet.module.css";
import { HeatLegend } from "./heat-map";
import { HostList } from "./host-list";
import { type HostView, viewsOf } from "./model";
import { Summary } from "./summary";
import { NO_FILTERS, Toolbar } from "./toolbar";
import { totalsOf } from "./totals";

const HEAT_MAP_FROM_GPUS = 1000;
const DEFAULT_RANGE = "1h";

const fleetChart = (metric: MetricName, title: string): ChartSpec => ({
  ...metricChart(metric),
  title,
  whenEmpty: "Nothing yet: this runs about two minutes behind",
});

const charts = [
  fleetChart("utilizationPercent", "Mean utilisation"),
  fleetChart("memoryUsedBytes", "Total memory used"),
  fleetChart("powerWatts", "Total power"),
];

function FleetHistory(): ReactNode {
  const timeline = useTimeline({ path: "/fleet/history", charts, defaultRange: DEFAULT_RANGE });
  return <ChartGrid timeline={timeline} charts={charts} compact />;
}

/** A hub watches its own machine, so a new one often has a host but no GPU. */
function FirstSteps({ hosts }: { hosts: HostView[] }): ReactNode {
  return (
    <>
      <Empty title={hosts.length === 0 ? "No hosts yet" : "No GPUs yet"}>
        <p>
          {useAllowed("operator")
            ? "Add a GPU machine with one copied command. It appears here within seconds."
            : "Ask an operator or an admin to add a GPU machine. It appears here within seconds."}
        </p>
        <AddHostButton kind="primary" />
        <p>No GPU at hand? This shows a made-up fleet:</p>
        <Copyable text="npm run demo -- --listen 127.0.0.1:4681" />
      </Empty>
      {hosts.length > 0 && <HostList groups={[{ name: null, hosts: sortHosts(hosts, "name") }]} view="rows" />}
    </>
  );
}

function Hosts({ hosts }: { hosts: HostView[] }): ReactNode {
  const query = parseFleetQuery(useQuery());
  const shown = sortHosts(filterHosts(hosts, query), query.sort);
  const shownGpus = shown.reduce((sum, { gpus }) => sum + gpus.length, 0);
  const view = query.view ?? (shownGpus >= HEAT_MAP_FROM_GPUS ? "heat" : "rows");
  return (
    <>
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

const Fleet = memo(function Fleet({ hosts }: { hosts: HostView[] }): ReactNode {
  const totals = totalsOf(hosts);
  const simulated = hosts.filter((host) => host.simulated).length;
  return (
    <>
      <div className={styles.header}>
        <h1>Fleet</h1>
        <p>
          {`${counted(totals.hosts, "host")} · ${counted(totals.gpus, "GPU")}`}
          {simulated > 0 && ` · ${counted(simulated, "simulated host")}`}
          {totals.hostsInMaintenance > 0 && (
            <>
              {" · "}
              <TextLink href="/?state=maintenance">{formatNumber(totals.hostsInMaintenance)} in maintenance</TextLink>
            </>
          )}
        </p>
        <RangePicker defaultRange={DEFAULT_RANGE} shortest="15m" />
        <AddHostButton kind="primary" />
      </div>
      <Summary totals={totals} />
      <FleetHistory />
      <Hosts hosts={hosts} />
    </>
  );
});

export function FleetPage(): ReactNode {
  const latest = useFleet();
  // Deferred, an update of a large fleet is drawn in short tasks, and input comes first. The first cannot wait.
  const fleet = useDeferredValue(latest) ?? latest;
  const now = useDeferredValue(useNow());
  const hosts = useMemo(() => fleet && viewsOf([...fleet.values()], now), [fleet, now]);
  return (
    <>
      <Title>Fleet</Title>
      {hosts?.some(({ gpus }) => gpus.length > 0) ? (
        <Fleet hosts={hosts} />
      ) : (
        <>
          <h1>Fleet</h1>
          {hosts ? <FirstSteps hosts={hosts} /> : <Loading />}
        </>
      )}
    </>
  );
}
