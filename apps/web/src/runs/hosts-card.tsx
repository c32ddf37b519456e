import { isOpenTask, type RunHost } from "@warpwatch/model";
import type { ReactNode } from "react";
import { matchesWords, wordsOf } from "../fleet/filter";
import { counted } from "../lib/format";
import { changeQuery, useQuery } from "../lib/use-query";
import { Input, TextLink } from "../ui/controls";
import { Card, Muted, Row } from "../ui/layout";
import { LongTable } from "../ui/long-table";
import { Meter, SimulatedTag, Status } from "../ui/status";
import type { Column } from "../ui/table";
import { reportPath, runHostPath } from "./paths";
import { ResultCounts } from "./run-state";
import styles from "./runs.module.css";
import { probeTitle, taskWords } from "./words";

const SEARCH_FROM_HOSTS = 12;

function progressOf({ hostName, progress }: RunHost): ReactNode {
  if (!progress?.stepCount) return "";
  const { stepsDone, stepCount, current } = progress;
  const done = stepsDone + (current?.percent ?? 0) / 100;
  return (
    <div
      className={styles.progress}
      role="progressbar"
      aria-label={hostName}
      aria-valuenow={done}
      aria-valuemax={stepCount}
    >
      {`${stepsDone} of ${counted(stepCount, "step")}`}
      <Meter share={done / stepCount} />
    </div>
  );
}

function newsOf({ progress, reason, problem }: RunHost): ReactNode {
  const current = progress?.current;
  return (
    <>
      {current ? `${probeTitle(current.probe)}, ${Math.round(current.percent)} %` : reason}{" "}
      {progress?.yieldCount ? <Muted>It gave way to a job {counted(progress.yieldCount, "time")}.</Muted> : null}
      {problem && <Status tone="warning">{problem}</Status>}
    </>
  );
}

interface HostsCardProps {
  runId: string;
  /** In the order of their names. */
  hosts: RunHost[];
  slowCounts: Record<string, number>;
}

export function HostsCard({ runId, hosts, slowCounts }: HostsCardProps): ReactNode {
  const search = new URLSearchParams(useQuery()).get("find") ?? "";
  const words = wordsOf(search);
  function urgencyOf({ hostId, state, problem, resultCounts }: RunHost): number {
    const isTroubled = problem !== null || taskWords[state][1] === "warning";
    return [
      resultCounts.failed > 0,
      slowCounts[hostId],
      isTroubled,
      state === "running",
      isOpenTask(state),
      true,
    ].findIndex(Boolean);
  }
  const shown = hosts
    .filter(({ hostName, state }) => matchesWords(`${hostName} ${taskWords[state][0]}`, words))
    .sort((one, other) => urgencyOf(one) - urgencyOf(other));
  const columns: Column<RunHost>[] = [
    {
      name: "Host",
      cell: ({ hostId, hostName, simulated }) => (
        <Row>
          <TextLink href={runHostPath(runId, hostId)}>{hostName}</TextLink>
          {simulated && <SimulatedTag />}
        </Row>
      ),
    },
    { name: "State", cell: ({ state }) => <Status tone={taskWords[state][1]}>{taskWords[state][0]}</Status> },
    { name: "Progress", cell: progressOf },
    { name: "Detail", fit: "wrap", cell: newsOf },
    { name: "Results", cell: (host) => <ResultCounts counts={host.resultCounts} slow={slowCounts[host.hostId]} /> },
    {
      name: "Report",
      heading: null,
      cell: ({ hostId, endedAt }) => (endedAt ? <TextLink href={reportPath(runId, hostId)}>Report</TextLink> : ""),
    },
  ];
  const finder = (hosts.length > SEARCH_FROM_HOSTS || search) && (
    <span>
      <Input
        type="search"
        aria-label="Find a host or state"
        placeholder="Find a host or state"
        defaultValue={search}
        onChange={({ target }) => changeQuery({ find: target.value }, "replace")}
      />
    </span>
  );
  return (
    <Card title="Hosts" action={finder}>
      <LongTable
        label="Hosts"
        items={shown}
        keyOf={({ hostId }) => hostId}
        columns={columns}
        empty="No host matches."
      />
    </Card>
  );
}
