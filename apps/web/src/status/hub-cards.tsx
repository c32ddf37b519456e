import type { AgentVersion, HubStatus, HubVitals } from "@warpwatch/model";
import type { ReactNode } from "react";
import { formatNumber, formatValue } from "../lib/format";
import { inventoryPath } from "../lib/paths";
import { formatDuration, secondsOf } from "../lib/time";
import { TextLink } from "../ui/controls";
import { Card, Muted, Row } from "../ui/layout";
import { Notice, Status, Tag } from "../ui/status";
import { type Column, Table } from "../ui/table";
import { Term } from "../ui/term";
import { SAMPLE_MEANS, WAITING_MEANS } from "./flow-cards";
import { HostLinks } from "./host-links";

type Hub = HubStatus["hubs"][number];

const redisStates: Record<HubVitals["redis"], ReactNode> = {
  none: <Muted>not used</Muted>,
  up: <Status tone="good">up</Status>,
  down: <Status tone="warning">down</Status>,
};

function vital(name: string, read: (vitals: HubVitals) => ReactNode, means?: string): Column<Hub> {
  const heading = means && <Term means={means}>{name}</Term>;
  return { name, heading, fit: "end", cell: ({ vitals }) => vitals && read(vitals) };
}

function hubColumns({ at, hubs }: HubStatus): Column<Hub>[] {
  return [
    {
      name: "Hub",
      cell: ({ id, answering }) => (
        <Row>
          {id} {answering && hubs.length > 1 && <Tag>answering</Tag>}
        </Row>
      ),
    },
    vital("Version", ({ version }) => version),
    vital("Up", ({ startedAt }) => formatDuration(secondsOf(at) - secondsOf(startedAt))),
    vital("Agents", ({ agents }) => formatNumber(agents)),
    vital("Samples/s", ({ samplesPerSecond: rate }) => (rate === null ? null : formatNumber(rate)), SAMPLE_MEANS),
    vital("Waiting", ({ uploadsWaiting }) => formatNumber(uploadsWaiting), WAITING_MEANS),
    vital(
      "Deferred",
      ({ uploadsDeferred }) => formatNumber(uploadsDeferred),
      "Uploads told to try again since the hub started, because the database was busy or down. Nothing is lost by that.",
    ),
    vital(
      "Longest stall",
      ({ eventLoopDelaySeconds: delay }) => (delay === null ? null : `${formatNumber(delay * 1000)} ms`),
      "The longest that the hub's event loop was held up lately. Live updates and requests wait that long.",
    ),
    vital("Memory", ({ residentMemoryBytes }) => formatValue("bytes", residentMemoryBytes)),
    vital("Redis", ({ redis }) => redisStates[redis], "Carries live updates between hubs. Nothing is stored in it."),
  ];
}

export function HubsCard({ status }: { status: HubStatus }): ReactNode {
  return (
    <Card title="Hubs">
      {status.hubs.some(({ vitals }) => vitals?.redis === "down") && (
        <Notice tone="warning">
          A hub cannot reach Redis. Nothing is lost, but hosts on other hubs update only every few seconds.
        </Notice>
      )}
      <Table label="Hubs" columns={hubColumns(status)} items={status.hubs} keyOf={({ id }) => id} />
    </Card>
  );
}

const standings: Record<NonNullable<AgentVersion["standing"]>, ReactNode> = {
  behind: <Status tone="plain">behind</Status>,
  same: <Status tone="good">current</Status>,
  ahead: <Status tone="plain">ahead</Status>,
};

const versionColumns: Column<AgentVersion>[] = [
  { name: "Version", cell: ({ version }) => version },
  { name: "Standing", cell: ({ standing }) => (standing ? standings[standing] : <Muted>unknown</Muted>) },
  { name: "Hosts", fit: "end", cell: ({ hosts }) => formatNumber(hosts) },
  { name: "Which", fit: "wrap", cell: ({ examples, hosts }) => <HostLinks hosts={examples} total={hosts} /> },
];

export function VersionsCard({ status: { version, agentVersions } }: { status: HubStatus }): ReactNode {
  const isAnyBehind = agentVersions.some(({ standing }) => standing === "behind");
  return (
    <Card
      title="Agent versions"
      about={`This hub is ${version}.${isAnyBehind ? " To upgrade an agent, run the command from Add a host on it again." : ""}`}
      action={isAnyBehind && <TextLink href={inventoryPath(`agentVersion!=${version}`)}>List the others</TextLink>}
    >
      <Table
        label="Agent versions"
        columns={versionColumns}
        items={agentVersions}
        keyOf={(row) => row.version ?? ""}
        empty="No hosts yet. Add one on the Fleet page."
      />
    </Card>
  );
}
