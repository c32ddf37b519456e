import { applicationXids, type FleetEvent, harmlessXids, limits, type Page } from "@warpwatch/model";
import type { ReactNode } from "react";
import { useAlertMarks } from "../alerts/marks";
import type { Mark } from "../charts/marks";
import type { Range } from "../charts/range";
import { useRangeFetch } from "../charts/use-timeline";
import { formatNumber, gpuTitle, type NamedGpu } from "../lib/format";
import { formatDuration, formatMoment, secondsOf } from "../lib/time";
import { isProbeEvent, probeMarks } from "../runs/marks";
import { changeOf, changeText } from "../timeline/change";
import { Card } from "../ui/layout";
import { Notice, Status } from "../ui/status";
import { Table } from "../ui/table";

function subjectOf(gpuId: string | null, gpus: NamedGpu[]): string {
  const gpu = gpus.find(({ id }) => id === gpuId);
  return gpu ? gpuTitle(gpu) : (gpuId ?? "Host");
}

function markOf({ t, kind, gpuId, data }: FleetEvent, gpus: NamedGpu[]): Mark {
  const second = secondsOf(t);
  const subject = subjectOf(gpuId, gpus);
  const change = changeOf({ kind, data });
  if (change) return { second, tone: "plain", text: (gpuId ? `${subject}: ` : "") + changeText(change) };
  if (kind === "gpu-state") {
    if (data.state === "ok") return { second, tone: "good", text: `${subject} answers again` };
    return { second, tone: data.state === "asleep" ? "plain" : "fault", text: `${subject} is ${data.state}` };
  }
  if (kind === "xid") {
    const said = data.message ? `: ${data.message}` : "";
    const tone = [...applicationXids, ...harmlessXids].includes(Number(data.xid)) ? "plain" : "warning";
    return { second, tone, text: `${subject}: the driver reported error Xid ${data.xid}${said}` };
  }
  if (kind === "spool-dropped") {
    const lost = typeof data.seconds === "number" ? `${formatDuration(data.seconds)} of samples` : "samples";
    return { second, tone: "warning", text: `The agent dropped ${lost} before it could send them (${data.cause})` };
  }
  const details = Object.entries(data).map(([name, value]) => `${name} ${value}`);
  return { second, tone: "plain", text: [`${subject}: ${kind}`, ...details].join(", ") };
}

export interface Events {
  /** Newest first. */
  marks: Mark[];
  incomplete: boolean;
  failure: string | undefined;
}

/** The events in the range of the host or GPU whose path in the API is `of`. */
export function useEvents(of: string, hostId: string, range: Range, gpus: NamedGpu[]): Events {
  const { data, error } = useRangeFetch<Page<FleetEvent>>(`${of}/events?limit=${limits.pageSize}`, range, hostId);
  const alerts = useAlertMarks(hostId, gpus, range);
  const events = data?.answer.items ?? [];
  const marks = events
    .flatMap((event) => (isProbeEvent(event) ? [] : markOf(event, gpus)))
    .concat(probeMarks(events, ({ gpuId }) => subjectOf(gpuId, gpus)))
    .concat(alerts.marks)
    .sort((one, other) => other.second - one.second);
  return {
    marks,
    incomplete: Boolean(data?.answer.next) || alerts.incomplete,
    failure: error?.message ?? alerts.failure,
  };
}

export function EventsCard({ events: { marks, incomplete, failure } }: { events: Events }): ReactNode {
  return (
    <Card title="Events" about="In the range of the charts, where they are marked.">
      {failure && <Notice tone="fault">{failure}</Notice>}
      {incomplete && (
        <Notice tone="plain">
          This range has over {formatNumber(limits.pageSize)} events. Zoom in to see the rest.
        </Notice>
      )}
      <Table
        label="Events"
        items={marks}
        keyOf={(_, at) => String(at)}
        empty={failure ? undefined : "No alert, boot, change of fact or of GPU state, or dropped data in this range."}
        columns={[
          { name: "Time", fit: "moment", cell: ({ second }) => formatMoment(second) },
          { name: "Event", fit: "wrap", cell: ({ tone, text }) => <Status tone={tone}>{text}</Status> },
        ]}
      />
    </Card>
  );
}
