import type { Run, RunSummary } from "@warpwatch/model";
import type { ReactNode } from "react";
import { formatNumber, shortModel } from "../lib/format";
import { rankingPath, runHostPath } from "../runs/paths";
import { probeTitle } from "../runs/words";
import { TextLink } from "../ui/controls";
import { Card, Row } from "../ui/layout";
import { LongTable } from "../ui/long-table";
import { Status } from "../ui/status";
import type { Column } from "../ui/table";
import { deviceLabel, formatMeasured, formatShare } from "./figures";
import { Caveats, LIMIT_HEADING } from "./result-detail";
import { ResultFolds } from "./result-folds";
import { slowCountOf } from "./verdict";

export function Concerns({ run, summary }: { run: Run; summary: RunSummary }): ReactNode {
  const { concerns } = summary;
  const count = run.resultCounts.failed + slowCountOf(summary);
  if (concerns.length === 0) return null;
  const rest = `The first ${concerns.length} of ${formatNumber(count)}. The hosts' own pages and the exports have all.`;
  return (
    <Card title="Failed and slow" about={count > concerns.length && rest}>
      <ResultFolds
        results={concerns}
        subjectOf={(result) => `${result.hostName} ${deviceLabel(result)}`}
        linksOf={({ hostId, hostName }) => (
          <TextLink href={runHostPath(run.id, hostId)}>All results of {hostName}</TextLink>
        )}
      />
    </Card>
  );
}

type Figure = RunSummary["figures"][number];

const modelOf = ({ model }: Figure): string => shortModel(model ?? "CPU");

function nameOf(figure: Figure): ReactNode {
  const { model, name, shared, deviceType } = figure;
  const isRanked = model !== null && !shared && deviceType !== "cpu";
  return isRanked ? <TextLink href={rankingPath({ ...figure, model }, name)}>{name}</TextLink> : name;
}

const columns: Column<Figure>[] = [
  {
    name: "Model",
    cell: (figure) => (
      <Row>
        {modelOf(figure)} <Caveats of={figure} />
      </Row>
    ),
  },
  { name: "Probe", cell: ({ probe, backend }) => probeTitle(probe) + (backend === "opencl" ? ", OpenCL" : "") },
  { name: "Measurement", fit: "wrap", cell: nameOf },
  { name: "Results", fit: "end", cell: ({ count }) => formatNumber(count) },
  { name: "Median", fit: "end", cell: ({ median, unit }) => formatMeasured(median, unit) },
  { name: "Of the limit", heading: LIMIT_HEADING, fit: "end", cell: ({ limitPercent }) => formatShare(limitPercent) },
  { name: "Worst", fit: "end", cell: ({ worst, unit }) => formatMeasured(worst, unit) },
  {
    name: "Slow",
    fit: "end",
    cell: ({ slowCount }) => (slowCount > 0 ? <Status tone="warning">{formatNumber(slowCount)}</Status> : ""),
  },
];

export function FiguresCard({ figures }: Pick<RunSummary, "figures">): ReactNode {
  if (figures.length === 0) return null;
  const byModel = figures.toSorted(
    (one, other) => other.slowCount - one.slowCount || modelOf(one).localeCompare(modelOf(other)),
  );
  return (
    <Card title="Figures by model" about="A measurement leads to its ranking, and a host above to each of its results.">
      <LongTable label="Figures" items={byModel} keyOf={(_, at) => String(at)} columns={columns} />
    </Card>
  );
}
