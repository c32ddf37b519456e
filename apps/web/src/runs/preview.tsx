import type { RunPreview } from "@warpwatch/model";
import { type ReactNode, useEffect, useState } from "react";
import useSWR from "swr";
import { type ApiError, get, send } from "../lib/api";
import { counted, shortModel } from "../lib/format";
import { formatDuration, secondsOf } from "../lib/time";
import { Facts } from "../ui/facts";
import { Fetched } from "../ui/fetched";
import { Card, Muted } from "../ui/layout";
import { LongTable } from "../ui/long-table";
import { Notice, Status } from "../ui/status";
import { type Draft, requestOf } from "./draft";
import { probeTitle } from "./words";

const TYPING_MILLISECONDS = 300;
const ONCE = { keepPreviousData: true, shouldRetryOnError: false };

function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function NextTimes({ draft: { cron, timeZone } }: { draft: Draft }): ReactNode {
  const path = `/cron-times?${new URLSearchParams({ cron, timeZone })}`;
  const { data, error } = useSWR<{ nextTimes: string[] }, ApiError>(path, get, ONCE);
  if (error) return <Notice tone="plain">{error.message}</Notice>;
  const inZone = (time: string): string =>
    new Date(time).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "short", timeZone });
  const times = data?.nextTimes.map((time) => <div key={time}>{inZone(time)}</div>);
  return <Facts facts={[[`Next, in ${timeZone}`, times]]} />;
}

function Chosen({
  preview: { hosts, probes, maxHosts, heavy, startAt, deadline },
}: {
  preview: RunPreview;
}): ReactNode {
  const gpuCount = hosts.reduce((sum, { gpus }) => sum + gpus.length, 0);
  return (
    <>
      <Facts
        facts={[
          ["Chosen", `${counted(gpuCount, "GPU")} in ${counted(hosts.length, "host")}`],
          ["Probes", probes.map(probeTitle).join(", ")],
          ["At once", `up to ${counted(maxHosts, "host")}${heavy ? ", within the hub's cap on heavy load" : ""}`],
          ["Deadline", `${formatDuration(secondsOf(deadline) - secondsOf(startAt))} after the start`],
        ]}
      />
      <LongTable
        label="Chosen hosts"
        items={hosts.toSorted((one, other) => other.warnings.length - one.warnings.length)}
        keyOf={({ hostId }) => hostId}
        columns={[
          { name: "Host", cell: ({ hostName }) => hostName },
          { name: "GPUs", fit: "end", cell: ({ gpus }) => gpus.length },
          { name: "Model", cell: ({ gpus }) => [...new Set(gpus.map(({ name }) => shortModel(name)))].join(", ") },
          {
            name: "Warnings",
            fit: "wrap",
            cell: ({ warnings }) =>
              warnings.length > 0 ? <Status tone="warning">{warnings.join(" ")}</Status> : <Muted>none</Muted>,
          },
        ]}
      />
    </>
  );
}

export function Preview({ draft: typed }: { draft: Draft }): ReactNode {
  const draft = useSettled(typed);
  const dryRun = async (): Promise<RunPreview> => send("POST", "/run-previews", requestOf(draft));
  const answer = useSWR<RunPreview, ApiError>(["/run-previews", draft], dryRun, ONCE);
  const waitsForEvent = draft.when === "join" || draft.when === "driver-change";
  return (
    <Card
      title="Preview"
      about={waitsForEvent ? "The hosts that match now. Each runs when that happens to it." : "As the fleet is now."}
    >
      {draft.when === "cron" && <NextTimes draft={draft} />}
      {answer.error ? (
        <Notice tone="plain">{answer.error.message}</Notice>
      ) : (
        <Fetched answer={answer}>{(preview) => <Chosen preview={preview} />}</Fetched>
      )}
    </Card>
  );
}
