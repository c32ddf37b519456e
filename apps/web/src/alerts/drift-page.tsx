"use client";

import type { DriftGroup, Page } from "@warpwatch/model";
import type { ReactNode } from "react";
import useSWR from "swr";
import { type ApiError, get } from "../lib/api";
import { counted, formatNumber, shortModel } from "../lib/format";
import { hostPath } from "../lib/paths";
import { usePages } from "../lib/use-pages";
import { changeQuery, useQuery } from "../lib/use-query";
import { Button, TextLink } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Fold, Folds } from "../ui/fold";
import { Card, Muted, Row, Unseen } from "../ui/layout";
import { LongTable } from "../ui/long-table";
import { Notice, Status, Tag } from "../ui/status";
import type { Column } from "../ui/table";
import styles from "./alerts.module.css";
import { More } from "./lines";
import { isFault, tones } from "./standing";
import { AlertTabs } from "./tabs";

const FIRST_HOSTS = 20;
const MOST_HOSTS = 1000;
const REFRESH_MILLISECONDS = 30_000;

type Vote = DriftGroup["columns"][number];
type Member = DriftGroup["hosts"][number];

function columnOf({ key, label, severity, state, majority, values }: Vote): Column<Member> {
  const votes = values.map(({ value, hostCount }) => `${value} on ${counted(hostCount, "host")}`);
  return {
    name: label,
    heading: (
      <span title={votes.join("\n")}>
        {label} {state === "split" && <Tag>split</Tag>}
      </span>
    ),
    cell(host) {
      const value = host.values[key];
      if (!host.odd.includes(key)) {
        const isRarer = state === "split" && value !== null && value !== values[0]?.value;
        return isRarer ? <strong>{value}</strong> : value;
      }
      return (
        <div className={styles.odd}>
          <Status tone={tones[severity]}>
            <Unseen>odd one out:</Unseen> {value}
          </Status>
          <Muted>most have {majority}</Muted>
        </div>
      );
    },
  };
}

const hostColumn: Column<Member> = {
  name: "Host",
  cell: ({ id, name, online }) => (
    <>
      <TextLink href={hostPath(id)}>{name}</TextLink> {!online && <Tag>offline</Tag>}
    </>
  ),
};

function Hosts({ group }: { group: DriftGroup }): ReactNode {
  const showsAll = new URLSearchParams(useQuery()).get("all") === group.id;
  const path = showsAll ? `/drift?${new URLSearchParams({ id: group.id, hosts: String(MOST_HOSTS) })}` : null;
  const { data, error } = useSWR<Page<DriftGroup>, ApiError>(path, get, { refreshInterval: REFRESH_MILLISECONDS });
  const { hosts, hostCount, columns, gpuName } = data?.items[0] ?? group;
  return (
    <>
      {error && <Notice tone="fault">{error.message}</Notice>}
      <LongTable
        label={[gpuName, group.group ?? []].flat().join(" ")}
        columns={[hostColumn, ...columns.map(columnOf)]}
        items={hosts}
        keyOf={({ id }) => id}
        isStale={({ online }) => !online}
      />
      {hosts.length < hostCount && (
        <Row>
          <Muted>{`${formatNumber(hosts.length)} of ${counted(hostCount, "host")}, the odd ones first.`}</Muted>
          {!showsAll && <Button onClick={() => changeQuery({ all: group.id })}>Show more hosts</Button>}
        </Row>
      )}
    </>
  );
}

const differences = ({ columns }: DriftGroup): Vote[] =>
  columns.filter(({ state }) => state === "odd" || state === "split");

const isCompared = ({ columns }: DriftGroup): boolean => columns.some(({ state }) => state !== "too-few");

function Verdict({ group }: { group: DriftGroup }): ReactNode {
  const differing = differences(group);
  const odd = differing.filter(({ state }) => state === "odd");
  const names = (odd.length > 0 ? odd : differing).map(({ label }) => label).join(", ");
  if (group.oddHostCount > 0) {
    const warns = odd.some(isFault);
    const count = counted(group.oddHostCount, "odd one out", "odd ones out");
    return <Status tone={warns ? "warning" : "plain"}>{`${count}: ${names}`}</Status>;
  }
  if (differing.length > 0) return <Status tone="plain">Split, with no clear majority: {names}</Status>;
  if (!isCompared(group)) return <Muted>Too few online hosts to compare</Muted>;
  return <Status tone="good">All alike</Status>;
}

function GroupFold({ group }: { group: DriftGroup }): ReactNode {
  const summary = (
    <>
      <strong>{shortModel(group.gpuName)}</strong>
      {group.group !== null && <Tag>group={group.group}</Tag>}
      <Muted>{counted(group.hostCount, "host")}</Muted>
    </>
  );
  return (
    <Fold summary={summary} aside={<Verdict group={group} />} startsOpen={differences(group).length > 0}>
      <Hosts group={group} />
    </Fold>
  );
}

export function DriftPage(): ReactNode {
  const answer = usePages<Page<DriftGroup>>(`/drift?limit=200&hosts=${FIRST_HOSTS}`);
  const groups = (answer.data?.flatMap(({ items }) => items) ?? []).toSorted(
    (one, other) =>
      differences(other).length - differences(one).length || Number(isCompared(other)) - Number(isCompared(one)),
  );
  return (
    <>
      <AlertTabs />
      <Card
        title="Drift"
        about="Hosts with the same GPU model should be alike. Give those that are meant to differ a label such as group=testing, and they are compared among themselves."
      >
        <Fetched answer={answer}>
          {() => (
            <Folds>
              {groups.map((group) => (
                <GroupFold key={group.id} group={group} />
              ))}
              {groups.length === 0 && <Muted>No host has a GPU yet. Add one on the fleet page.</Muted>}
            </Folds>
          )}
        </Fetched>
        <More of={answer} />
      </Card>
    </>
  );
}
