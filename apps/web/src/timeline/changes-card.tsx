import type { FleetEvent, Page } from "@warpwatch/model";
import Link from "next/link";
import type { ReactNode } from "react";
import { gpuTitle, type NamedGpu } from "../lib/format";
import { gpuPath, hostPath } from "../lib/paths";
import { formatMoment, HOUR, isoOf, secondsOf } from "../lib/time";
import { usePages } from "../lib/use-pages";
import { useOutlines } from "../live/hooks";
import { TextLink } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Card, Muted } from "../ui/layout";
import { ShowMore } from "../ui/show-more";
import { type Column, Table } from "../ui/table";
import { type Change, changeKinds, changeOf } from "./change";

const QUERY = new URLSearchParams({ kinds: changeKinds.join(), from: isoOf(0), limit: "50" });

type Listed = FleetEvent & Change;

/** The host's charts of the hour around it. */
function chartsPath({ t, hostId }: FleetEvent): string {
  const [from, to] = [isoOf(secondsOf(t) - HOUR / 2), isoOf(secondsOf(t) + HOUR / 2)];
  return `${hostPath(hostId)}?from=${from}&to=${to}`;
}

const time: Column<Listed> = {
  name: "Time",
  fit: "moment",
  cell: (event) => (
    <TextLink href={chartsPath(event)} title="Show the charts at this time">
      {formatMoment(secondsOf(event.t))}
    </TextLink>
  ),
};

const host: Column<Listed> = {
  name: "Host",
  cell: ({ hostId, hostName }) => (
    <Link href={`${hostPath(hostId)}?tab=changes`} prefetch={false}>
      {hostName}
    </Link>
  ),
};

function gpuColumn(gpus: NamedGpu[]): Column<Listed> {
  return {
    name: "GPU",
    cell({ gpuId }) {
      const gpu = gpus.find(({ id }) => id === gpuId);
      if (gpuId === null) return "";
      return (
        <Link href={gpuPath(gpuId)} prefetch={false} title={gpuId}>
          {gpu ? gpuTitle(gpu) : <code>…{gpuId.slice(-8)}</code>}
        </Link>
      );
    },
  };
}

const change: Column<Listed> = {
  name: "Change",
  fit: "wrap",
  cell: ({ what, sides }) =>
    sides ? (
      <>
        {what}: <Muted>{sides[0]} →</Muted> <strong>{sides[1]}</strong>
      </>
    ) : (
      what
    ),
};

function listedOf(event: FleetEvent): Listed[] {
  const told = changeOf(event);
  return told ? [{ ...event, ...told }] : [];
}

interface ChangesProps {
  /** The API's path of a host or GPU; empty for the fleet. */
  of: string;
  /** The GPUs to name. Without them the page is about one GPU. */
  gpus?: NamedGpu[];
  namesHosts?: boolean;
}

export function ChangesCard({ of, gpus, namesHosts }: ChangesProps): ReactNode {
  const answer = usePages<Page<FleetEvent>>(`${of}/events?${QUERY}`);
  const listed = answer.data?.flatMap(({ items }) => items).flatMap(listedOf) ?? [];
  const namesGpus = gpus && listed.some(({ gpuId }) => gpuId !== null);
  const columns = [time, ...(namesHosts ? [host] : []), ...(namesGpus ? [gpuColumn(gpus)] : []), change];
  return (
    <Card title="Changes" about="Every change of fact on record, newest first.">
      <Fetched answer={answer}>
        {() => (
          <Table
            label="Changes"
            columns={columns}
            items={listed}
            keyOf={(_, at) => String(at)}
            empty="Nothing has changed yet. A new driver, kernel or power limit, a moved GPU or a reboot will be listed here."
          />
        )}
      </Fetched>
      <ShowMore loadMore={answer.loadMore} label="Show older changes" />
    </Card>
  );
}

export function FleetChanges(): ReactNode {
  const gpus = useOutlines().flatMap((outline) => outline.gpus);
  return <ChangesCard of="" gpus={gpus} namesHosts />;
}
