import type { FleetGpu, GpuProcess } from "@warpwatch/model";
import type { ReactNode } from "react";
import { counted, formatValue, gpuTitle } from "../lib/format";
import { Card, Muted } from "../ui/layout";
import { type Column, Table } from "../ui/table";
import { Term } from "../ui/term";

type Listed = GpuProcess & { gpu: FleetGpu };

const columns: Column<Listed>[] = [
  { name: "User", cell: ({ user }) => user },
  { name: "PID", heading: <Term means="The process's id on its host.">PID</Term>, cell: ({ pid }) => pid },
  { name: "Type", cell: ({ type }) => type },
  { name: "Command", fit: "wrap", cell: ({ command }) => command && <code>{command}</code> },
  { name: "Memory", fit: "end", cell: ({ memoryBytes }) => formatValue("bytes", memoryBytes) },
];

export function ProcessesCard({ gpus, stale }: { gpus: FleetGpu[]; stale: boolean }): ReactNode {
  const listed = gpus.flatMap((gpu) => gpu.processes.map((process) => ({ ...process, gpu })));
  const unlisted = gpus.reduce((sum, gpu) => sum + Math.max(0, (gpu.processCount ?? 0) - gpu.processes.length), 0);
  const unknown = gpus.filter(({ processCount }) => processCount === null);
  return (
    <Card title="Processes" about={stale && "As last seen."}>
      {unknown.length < gpus.length && (
        <Table
          label="Processes"
          items={listed}
          columns={gpus.length > 1 ? [{ name: "GPU", cell: ({ gpu }) => gpu.index }, ...columns] : columns}
          keyOf={({ gpu, pid }, at) => `${gpu.id} ${pid} ${at}`}
          isStale={() => stale}
          empty="No processes."
        />
      )}
      {unlisted > 0 && <Muted>Not listed: {counted(unlisted, "smaller process", "smaller processes")}.</Muted>}
      {unknown.length > 0 && <Muted>Processes are not reported for {unknown.map(gpuTitle).join(", ")}.</Muted>}
    </Card>
  );
}
