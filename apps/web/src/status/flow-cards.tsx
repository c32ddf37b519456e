import type { HubStatus, LaggingHost } from "@warpwatch/model";
import type { ReactNode } from "react";
import { counted, formatNumber } from "../lib/format";
import { formatDuration, formatMoment, secondsOf } from "../lib/time";
import { type Fact, Facts } from "../ui/facts";
import { Card } from "../ui/layout";
import { Status } from "../ui/status";
import { HostLinks } from "./host-links";

export const SAMPLE_MEANS = "A sample is all the readings of one GPU, or of one host, in one second.";
export const WAITING_MEANS = "Uploads that a hub has received and the database has not committed yet.";

export function IngestCard({ status: { ingest } }: { status: HubStatus }): ReactNode {
  const { hosts, hostsOnline, samplesPerSecond, refusedCount, mostRefused } = ingest;
  const refused = refusedCount > 0 ? <Status tone="warning">{formatNumber(refusedCount)}</Status> : "nothing";
  const facts: Fact[] = [
    ["Hosts connected", `${formatNumber(hostsOnline)} of ${formatNumber(hosts)}`],
    ["Samples a second", samplesPerSecond === null ? null : formatNumber(samplesPerSecond), SAMPLE_MEANS],
    [
      "Refused",
      refused,
      "Minutes of samples, and events, that were damaged, impossible, from the future or past retention, since each host enrolled. The hub's log gives the reasons.",
    ],
  ];
  if (mostRefused.length > 0) {
    facts.push([
      "Most from",
      <HostLinks key="hosts" hosts={mostRefused} note={(host) => formatNumber(host.refusedCount)} />,
    ]);
  }
  return (
    <Card title="Ingest">
      <Facts facts={facts} />
    </Card>
  );
}

function behind({ lag: { behindSeconds, lateHosts }, ingest }: HubStatus): ReactNode {
  if (behindSeconds === null) return ingest.hostsOnline === 0 ? "no host is connected" : null;
  const words = `at most ${formatDuration(behindSeconds)} behind`;
  if (!lateHosts) return <Status tone="good">{words}</Status>;
  return <Status tone="warning">{`${words}; ${counted(lateHosts, "host")} late`}</Status>;
}

export function LagCard({ status }: { status: HubStatus }): ReactNode {
  const { lateHosts, worstHosts, uploadsWaiting, rollupsDue, oldestRollupDueAt } = status.lag;
  const since = oldestRollupDueAt && formatMoment(secondsOf(oldestRollupDueAt));
  const facts: Fact[] = [
    [
      "Stored history",
      behind(status),
      "Agents upload each minute during the next, so up to two minutes is normal. A host over three minutes behind is late: it is sending a backlog, or the database is not keeping up.",
    ],
    ["Uploads waiting", uploadsWaiting === null ? null : formatNumber(uploadsWaiting), WAITING_MEANS],
    [
      "Rollups due",
      since ? `${formatNumber(rollupsDue)}, the oldest for the hour from ${since}` : "none",
      "Each GPU's and each host's hour is summarised soon after it ends. Charts are right meanwhile, but slower.",
    ],
  ];
  if (worstHosts.length > 0) {
    const note = ({ behindSeconds }: LaggingHost): string => formatDuration(behindSeconds);
    facts.push(["Furthest behind", <HostLinks key="hosts" hosts={worstHosts} total={lateHosts ?? 0} note={note} />]);
  }
  return (
    <Card title="Lag">
      <Facts facts={facts} />
    </Card>
  );
}
