import { type FleetGpu, type MigInstance, throttleReasonsIn } from "@warpwatch/model";
import type { ReactNode } from "react";
import { metered } from "../host/gpu-table";
import { Figure, Figures, WordsFigure } from "../host/heading";
import { formatMemory, formatValue, shareOf } from "../lib/format";
import { Card } from "../ui/layout";
import { Status } from "../ui/status";
import { Table } from "../ui/table";
import { MIG_MEANS } from "./capability";

function throttleWords(flags: number | null): ReactNode {
  if (flags === null) return null;
  const reasons = throttleReasonsIn(flags);
  const words = reasons.map(({ label }) => label).join(", ") || (flags === 0 ? "none" : formatValue("flags", flags));
  return reasons.some(({ fault }) => fault) ? <Status tone="fault">{words}</Status> : words;
}

export function CurrentValues({ gpu, stale }: { gpu: FleetGpu; stale: boolean }): ReactNode {
  const { metrics } = gpu;
  return (
    <Figures stale={stale}>
      <Figure metric="utilizationPercent" value={metrics.utilizationPercent} />
      <Figure metric="memoryUsedBytes" value={metrics.memoryUsedBytes} outOf={gpu.memoryTotalBytes} />
      <Figure metric="powerWatts" value={metrics.powerWatts} outOf={gpu.powerLimitWatts} />
      <Figure metric="temperatureCelsius" value={metrics.temperatureCelsius} />
      <Figure metric="smClockMhz" value={metrics.smClockMhz} />
      <WordsFigure metric="throttleReasons">{throttleWords(metrics.throttleReasons)}</WordsFigure>
    </Figures>
  );
}

export function MigCard({ gpu: { migInstances, processes }, stale }: { gpu: FleetGpu; stale: boolean }): ReactNode {
  const processesOn = ({ id }: MigInstance): string =>
    processes
      .filter(({ migInstanceId }) => migInstanceId === id)
      .map(({ pid, user }) => (user ? `${user} (${pid})` : pid))
      .join(", ");
  return (
    <Card title="MIG instances" about={MIG_MEANS}>
      <Table
        label="MIG instances"
        items={migInstances}
        keyOf={({ id }) => id}
        isStale={() => stale}
        empty="MIG is on, but no instance exists. Create one with nvidia-smi mig."
        columns={[
          { name: "Profile", cell: ({ name }) => name },
          { name: "Id", cell: ({ id }) => <code>{id}</code> },
          {
            name: "Memory",
            cell: ({ memoryUsedBytes: used, memoryTotalBytes: total }) =>
              metered(formatMemory(used, total), shareOf(used, total)),
          },
          { name: "Processes", fit: "wrap", cell: processesOn },
        ]}
      />
    </Card>
  );
}
