"use client";

import { capabilityOf, computeCapabilities, type FleetGpu, type GpuModel } from "@warpwatch/model";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import useSWR from "swr";
import { ApiError, get, getAll } from "../lib/api";
import { counted, formatNumber, gpuTitle, shortModel } from "../lib/format";
import { gpuPath } from "../lib/paths";
import { changeQuery, useQuery } from "../lib/use-query";
import { useOutlines } from "../live/hooks";
import { Button, Segments } from "../ui/controls";
import { Fetched } from "../ui/fetched";
import { Empty, Muted, Row, Spread, Title } from "../ui/layout";
import { Dropdown, type Pick, PickList } from "../ui/picker";
import { Notice } from "../ui/status";
import { CompareTable } from "./compare-table";
import {
  compare,
  countOf,
  generations,
  MOST_GPUS,
  modelsByName,
  parseSelection,
  queryOfSelection,
  type Selection,
  type Side,
  sideOfGpu,
  suggest,
} from "./comparison";

const rowChoices = [
  ["all", "All rows"],
  ["differences", "Differences"],
] as const;

const select = (selection: Selection): void => changeQuery(queryOfSelection(selection));
const selectVersions = (versions: string[]): void => select({ gpuIds: [], versions });
const toggled = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

/** Leaves out those that the hub does not know. */
async function getGpus(ids: string[]): Promise<FleetGpu[]> {
  const unlessGone = (error: unknown): [] => {
    if (error instanceof ApiError && (error.status === 404 || error.status === 400)) return [];
    throw error;
  };
  return (await Promise.all(ids.slice(0, MOST_GPUS).map((id) => get<FleetGpu>(gpuPath(id)).catch(unlessGone)))).flat();
}

interface Loaded {
  models: GpuModel[];
  selection: Selection;
  gpus: FleetGpu[];
}

async function load(chosen: Selection | null, likeId: string | null): Promise<Loaded> {
  const [models, [like = null]] = await Promise.all([getAll<GpuModel>("/gpu-models"), getGpus(likeId ? [likeId] : [])]);
  const selection = chosen ?? suggest(models, like);
  return { models, selection, gpus: await getGpus(selection.gpuIds) };
}

function Choices({ selection, models }: { selection: Selection; models: GpuModel[] }): ReactNode {
  const { gpuIds, versions } = selection;
  const hosts = useOutlines();
  const inFleet = (count: number): string => (count > 0 ? `${formatNumber(count)} in the fleet` : "");
  const ofGpu = (group: string, id: string, name: string, detail: string): Pick => ({
    id: `${group} ${id}`,
    group,
    name,
    detail,
    chosen: gpuIds.includes(id),
    run: () => select({ versions, gpuIds: toggled(gpuIds, id) }),
  });
  const picks = [
    ...modelsByName(models).map(({ name, count, sampleGpuId }) =>
      ofGpu("Models", sampleGpuId, shortModel(name), inFleet(count)),
    ),
    ...computeCapabilities.toReversed().map(({ version, architecture }) => ({
      id: version,
      group: "Compute capabilities",
      name: `${version} ${architecture}`,
      detail: inFleet(countOf(models, "computeCapability", version)),
      chosen: versions.includes(version),
      run: () => select({ gpuIds, versions: toggled(versions, version) }),
    })),
    ...hosts.flatMap((host) =>
      host.gpus.map((gpu) => ofGpu("GPUs", gpu.id, `${host.name} ${gpuTitle(gpu)}`, shortModel(gpu.name))),
    ),
  ];
  return <PickList label="Find a model, capability or GPU" picks={picks} />;
}

function Comparison({ loaded, selection }: { loaded: Loaded; selection: Selection }): ReactNode {
  const { models, gpus } = loaded;
  const onlyDifferences = new URLSearchParams(useQuery()).get("rows") === "differences";
  const capabilities = loaded.selection.versions.flatMap((version) => capabilityOf(version) ?? []);
  const sides: Side[] = [...gpus.map(sideOfGpu), ...capabilities.map((capability) => ({ gpu: null, capability }))];
  const leftOut = loaded.selection.gpuIds.length + loaded.selection.versions.length - sides.length;
  const groups = compare(sides)
    .map(({ name, rows }) => ({ name, rows: rows.filter(({ differs }) => !onlyDifferences || differs.includes(true)) }))
    .filter(({ rows }) => rows.length > 0);
  const without = (key: string): Selection => ({
    gpuIds: selection.gpuIds.filter((id) => id !== key),
    versions: selection.versions.filter((version) => version !== key),
  });
  return (
    <>
      <Spread>
        <Row>
          <Dropdown icon={<Plus />} label="Add">
            {() => <Choices selection={selection} models={models} />}
          </Dropdown>
          {models.length > 0 && (
            <Button kind="quiet" onClick={() => select(suggest(models, null))}>
              Commonest models
            </Button>
          )}
          <Button kind="quiet" onClick={() => selectVersions(generations)}>
            Each generation
          </Button>
          <Button kind="quiet" onClick={() => selectVersions(computeCapabilities.map(({ version }) => version))}>
            Every capability
          </Button>
          <Button kind="quiet" disabled={sides.length + leftOut === 0} onClick={() => selectVersions([])}>
            Clear
          </Button>
        </Row>
        <Segments
          label="Rows"
          choices={rowChoices}
          value={onlyDifferences ? "differences" : "all"}
          onChange={(rows) => changeQuery({ rows: rows === "all" ? null : rows })}
        />
      </Spread>
      {leftOut > 0 && (
        <Notice tone="plain">
          Left out: {counted(leftOut, "choice")}. A GPU must be in the fleet, a compute capability must be known, and at
          most {MOST_GPUS} GPUs fit.
        </Notice>
      )}
      {sides.length === 0 ? (
        <Empty title="Nothing to compare">
          <p>Add GPUs of your fleet, or any compute capability from 1.0 to today, to see them side by side.</p>
        </Empty>
      ) : (
        <CompareTable sides={sides} groups={groups} models={models} onRemove={(key) => select(without(key))} />
      )}
      {sides.length > 0 && groups.length === 0 && <Muted>No known value differs.</Muted>}
    </>
  );
}

export function ComparePage(): ReactNode {
  const query = new URLSearchParams(useQuery());
  const [chosen, likeId] = [parseSelection(query), query.get("like")];
  const answer = useSWR<Loaded, ApiError>(["compare", chosen, likeId], () => load(chosen, likeId), {
    keepPreviousData: true,
  });
  return (
    <>
      <Title>Compare</Title>
      <Row>
        <h1>Compare</h1>
        <Muted>A tinted value differs from the one to its left. A dot means that the row does not apply.</Muted>
      </Row>
      <Fetched answer={answer}>
        {(loaded) => <Comparison loaded={loaded} selection={chosen ?? loaded.selection} />}
      </Fetched>
    </>
  );
}
