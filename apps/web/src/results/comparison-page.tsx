"use client";

import type { Page, Run, RunComparison } from "@warpwatch/model";
import type { ReactNode } from "react";
import useSWR from "swr";
import { Heading } from "../host/heading";
import { type ApiError, get } from "../lib/api";
import { counted, shortModel } from "../lib/format";
import { gpuPath } from "../lib/paths";
import { changeQuery, useQuery } from "../lib/use-query";
import { runPath } from "../runs/paths";
import { probeTitle, workText } from "../runs/words";
import { when } from "../settings/shared";
import { type Choice, Select, TextLink } from "../ui/controls";
import { Facts } from "../ui/facts";
import { Fetched } from "../ui/fetched";
import { Card, Columns, Empty, Muted, Title } from "../ui/layout";
import { LongTable } from "../ui/long-table";
import type { Column } from "../ui/table";
import { Term } from "../ui/term";
import { deviceLabel, formatChange, formatMeasured } from "./figures";

const RUNS_OFFERED = 200;

type SideName = "first" | "second";
type Figure = RunComparison["figures"][number];
type Change = RunComparison["gpus"][number];

const sideTitles = { first: "First run", second: "Second run" };
const aspects = { model: "models", backends: "backends", workloads: "workloads", driverVersions: "drivers" } as const;

function Side({ side, id, figures = [] }: { side: SideName; id: string; figures?: Figure[] }): ReactNode {
  const { data: latest } = useSWR<Page<Run>, ApiError>(`/runs?limit=${RUNS_OFFERED}`, get);
  const offered = (latest?.items ?? [])
    .filter((run) => run.resultCounts.passed > 0 || run.id === id)
    .map((run): Choice => [run.id, `${when(run.startAt)} · ${workText(run.spec)} · ${counted(run.hostCount, "host")}`]);
  const own: Choice[] = offered.some(([each]) => each === id) ? [] : [[id, id || "Choose a run"]];
  const all = (aspect: keyof typeof aspects): string | null =>
    [...new Set(figures.flatMap((figure) => figure[side]?.[aspect] ?? []))].map(shortModel).join(", ") || null;
  return (
    <Card title={sideTitles[side]} action={id && <TextLink href={runPath(id)}>Open</TextLink>}>
      <Select
        aria-label={sideTitles[side]}
        choices={[...own, ...offered]}
        value={id}
        onChange={({ target }) => changeQuery({ [side]: target.value })}
      />
      {figures.length > 0 && (
        <Facts
          facts={[
            ["Models", all("model")],
            ["Drivers", all("driverVersions")],
          ]}
        />
      )}
    </Card>
  );
}

function differencesOf({ first, second }: Figure): string {
  if (!first || !second) return "";
  const keys = Object.keys(aspects) as (keyof typeof aspects)[];
  return keys.flatMap((key) => (String(first[key]) === String(second[key]) ? [] : aspects[key])).join(", ");
}

const medianColumn = (side: SideName): Column<Figure> => ({
  name: sideTitles[side],
  fit: "end",
  cell: ({ [side]: own, unit }) => (own ? formatMeasured(own.median, unit) : <Muted>not measured</Muted>),
});

const named: Column<Figure | Change>[] = [
  { name: "Probe", cell: ({ probe }) => probeTitle(probe) },
  { name: "Measurement", cell: ({ name }) => name },
];

const change: Column<Figure | Change> = {
  name: "Change",
  heading: <Term means="In speed, from the first run to the second. Negative is slower, also for a time.">Change</Term>,
  fit: "end",
  cell: ({ changePercent }) => (changePercent === null ? "" : <strong>{formatChange(changePercent)}</strong>),
};

function modelsOf({ first, second }: Figure): string {
  return [...new Set([first, second].flatMap((side) => (side ? shortModel(side.model ?? "CPU") : [])))].join(" → ");
}

const figureColumns: Column<Figure>[] = [
  { name: "Model", cell: modelsOf },
  ...named,
  medianColumn("first"),
  medianColumn("second"),
  change,
  { name: "The runs differ in", fit: "wrap", cell: differencesOf },
];

const gpuColumns: Column<Change>[] = [
  {
    name: "GPU",
    cell: (gpu) => <TextLink href={gpuPath(gpu.gpuId)}>{`${gpu.hostName} ${deviceLabel(gpu)}`}</TextLink>,
  },
  ...named,
  { name: sideTitles.first, fit: "end", cell: ({ first, unit }) => formatMeasured(first, unit) },
  { name: sideTitles.second, fit: "end", cell: ({ second, unit }) => formatMeasured(second, unit) },
  change,
];

const byPlace = (_: unknown, at: number): string => String(at);

function Compared({ comparison }: { comparison: RunComparison }): ReactNode {
  const { figures, gpus, gpusLeftOut, sharedLeftOut } = comparison;
  const shared = sharedLeftOut > 0 ? ` Left out: ${counted(sharedLeftOut, "result")} that shared a GPU.` : "";
  const leftOut = gpusLeftOut > 0 ? ` Left out: ${counted(gpusLeftOut, "smaller change")}.` : "";
  return (
    <>
      <Card title="Medians" about={`Of each run's passed results, by model.${shared}`}>
        <LongTable
          label="Medians"
          items={figures}
          keyOf={byPlace}
          columns={figureColumns}
          empty="Neither run has a passed result."
        />
      </Card>
      <Card
        title="Single GPUs"
        about={`Those that did the same work in both runs, the largest change first.${leftOut}`}
      >
        <LongTable
          label="Single GPUs"
          items={gpus}
          keyOf={byPlace}
          columns={gpuColumns}
          empty="No GPU did the same work in both."
        />
      </Card>
    </>
  );
}

export function ComparisonPage(): ReactNode {
  const query = new URLSearchParams(useQuery());
  const [first, second] = [query.get("first") ?? "", query.get("second") ?? ""];
  const path = first && second ? `${runPath(first)}/comparison?${new URLSearchParams({ with: second })}` : null;
  const answer = useSWR<RunComparison, ApiError>(path, get, { revalidateOnFocus: false, shouldRetryOnError: false });
  return (
    <>
      <Title>Two runs</Title>
      <Heading title="Two runs" trail={[["Runs", "/runs"]]}>
        {null}
      </Heading>
      <Columns>
        <Side side="first" id={first} figures={answer.data?.figures} />
        <Side side="second" id={second} figures={answer.data?.figures} />
      </Columns>
      {path ? (
        <Fetched answer={answer}>{(comparison) => <Compared comparison={comparison} />}</Fetched>
      ) : (
        <Empty title="Choose two runs">
          <p>Take the earlier one first, such as the last before a change of driver.</p>
        </Empty>
      )}
    </>
  );
}
