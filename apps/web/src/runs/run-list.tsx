import { openTaskStates, type Page, type Run, runLimits, runStates } from "@warpwatch/model";
import { type ReactNode, useState } from "react";
import { formatNumber } from "../lib/format";
import { usePages } from "../lib/use-pages";
import { changeQuery, useQuery } from "../lib/use-query";
import { byId, when } from "../settings/shared";
import { type Choice, LinkButton, Select, TextLink } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Fetched } from "../ui/fetched";
import { Card, Empty, Muted, Row } from "../ui/layout";
import { ShowMore } from "../ui/show-more";
import { type Column, Table } from "../ui/table";
import { runPath } from "./paths";
import { ResultCounts, RunState } from "./run-state";
import { useLiveRuns } from "./use-live-runs";
import { triggerTexts, workText } from "./words";

const states: Choice[] = [["", "Any state"], ...runStates.map((state): Choice => [state, state])];

function hostsOf({ hostCount, hostCounts }: Run): string {
  const open = openTaskStates.reduce((sum, state) => sum + hostCounts[state], 0);
  const isWhole = open === 0 && hostCounts.done === hostCount;
  return isWhole ? formatNumber(hostCount) : `${formatNumber(hostCounts.done)} of ${formatNumber(hostCount)} done`;
}

const columns: Column<Run>[] = [
  { name: "Start", fit: "moment", cell: ({ id, startAt }) => <TextLink href={runPath(id)}>{when(startAt)}</TextLink> },
  { name: "State", cell: (run) => <RunState run={run} /> },
  { name: "Probes", fit: "wrap", cell: ({ spec }) => workText(spec) },
  { name: "Hosts", cell: hostsOf },
  { name: "Results", cell: ({ resultCounts }) => <ResultCounts counts={resultCounts} /> },
  { name: "Started by", cell: ({ createdBy, trigger }) => `${createdBy}, ${triggerTexts[trigger]}` },
];

function Runs({ runs: fetched, state }: { runs: Run[]; state: string }): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const open = fetched.filter(({ endedAt }) => endedAt === null).slice(0, runLimits.watchedRuns);
  const live = useLiveRuns(open.map(byId));
  const runs = fetched.map((run) => (run.endedAt === null && live.get(run.id)?.run) || run);
  const [second, first] = runs.filter(({ id }) => ticked.includes(id));
  const tick: Column<Run> = {
    name: "Compare",
    heading: null,
    cell: ({ id, startAt }) => (
      <input
        type="checkbox"
        aria-label={`Compare the run of ${when(startAt)}`}
        checked={ticked.includes(id)}
        onChange={({ target }) =>
          setTicked(target.checked ? [...ticked.slice(-1), id] : ticked.filter((one) => one !== id))
        }
      />
    ),
  };
  const action = (
    <Row>
      {first && second ? (
        <LinkButton href={`/runs/compare?${new URLSearchParams({ first: first.id, second: second.id })}`}>
          Compare the two
        </LinkButton>
      ) : (
        <Muted>Tick two to compare them.</Muted>
      )}
      <Select
        aria-label="State"
        choices={states}
        value={state}
        onChange={({ target }) => changeQuery({ state: target.value })}
      />
    </Row>
  );
  return (
    <Card title="Latest runs" action={action}>
      <Table label="Runs" items={runs} keyOf={byId} columns={[tick, ...columns]} empty="No run is in that state." />
    </Card>
  );
}

export function RunList(): ReactNode {
  const wanted = new URLSearchParams(useQuery()).get("state");
  const state = runStates.find((each) => each === wanted) ?? "";
  const pages = usePages<Page<Run>>(`/runs?limit=50${state && `&state=${state}`}`);
  return (
    <Fetched answer={pages}>
      {(data) =>
        data[0]?.items.length === 0 && !state ? (
          <Empty title="No runs yet">
            <p>A run benchmarks idle GPUs, and says whether each is healthy. An operator starts one above, or with:</p>
            <Copyable text="warpwatch run --help" />
          </Empty>
        ) : (
          <>
            <Runs runs={data.flatMap(({ items }) => items)} state={state} />
            <ShowMore loadMore={pages.loadMore} />
          </>
        )
      }
    </Fetched>
  );
}
