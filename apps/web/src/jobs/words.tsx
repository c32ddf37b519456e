import type { Job, JobProcess } from "@warpwatch/model";
import type { ReactNode } from "react";
import { formatValue } from "../lib/format";
import { formatDuration, HOUR } from "../lib/time";
import { when } from "../settings/shared";
import { Clamped } from "../ui/layout";
import { Tag } from "../ui/status";
import type { Column } from "../ui/table";
import { Term } from "../ui/term";
import { formatAmount, formatKwh, VerdictBar } from "../usage/parts";

export const kindNames: Record<Job["kind"], string> = {
  slurm: "Slurm job",
  pod: "Pod",
  container: "Container",
  process: "Process",
};

export const jobTitle = ({ kind, name }: Job): string => `${kindNames[kind]} ${name}`;

export const PEAK_MEANS = "The most that one process held on one GPU.";
export const HELD_MEANS = "Its share of its GPUs' time. It grows every five minutes while it runs.";
const UNSEEN_END = "Its host or agent fell silent, so this is until it was last seen.";

export const formatHeld = (seconds: number): string => `${formatAmount(seconds / HOUR)} GPU-h`;

export function Duration({ of: { state, isEndSeen, durationSeconds } }: { of: Job | JobProcess }): ReactNode {
  const text = formatDuration(durationSeconds);
  if (state === "ended") return isEndSeen ? text : <Term means={UNSEEN_END}>at least {text}</Term>;
  return (
    <>
      {text} <Tag>running</Tag>
    </>
  );
}

/** What jobs and processes both have. */
export const spentColumns: Column<Job | JobProcess>[] = [
  { name: "Started", cell: ({ startedAt }) => when(startedAt) },
  { name: "Duration", cell: (spent) => <Duration of={spent} /> },
  { name: "Verdicts", cell: ({ gpuSecondsByVerdict }) => <VerdictBar time={gpuSecondsByVerdict} /> },
  {
    name: "Held",
    heading: <Term means={HELD_MEANS}>Held</Term>,
    fit: "end",
    cell: ({ heldGpuSeconds }) => (heldGpuSeconds > 0 ? formatHeld(heldGpuSeconds) : ""),
  },
  {
    name: "Peak memory",
    heading: <Term means={PEAK_MEANS}>Peak memory</Term>,
    fit: "end",
    cell: ({ peakMemoryBytes }) => formatValue("bytes", peakMemoryBytes),
  },
  {
    name: "Energy",
    fit: "end",
    cell: ({ heldGpuSeconds, energyKwh }) => (heldGpuSeconds > 0 ? formatKwh(energyKwh) : ""),
  },
];

/** Left out where there is none to show, as for a viewer from whom commands are hidden. */
export function commandColumns(items: (Job | JobProcess)[]): Column<Job | JobProcess>[] {
  if (items.every(({ command }) => command === null)) return [];
  return [{ name: "Command", fit: "wrap", cell: ({ command }) => command && <Clamped text={command} /> }];
}
