import type { Host, Source } from "@warpwatch/model";
import type { ReactNode } from "react";
import { counted, formatValue } from "../lib/format";
import { formatMoment, secondsOf } from "../lib/time";
import { Facts } from "../ui/facts";
import { Card } from "../ui/layout";
import { Status, type Tone } from "../ui/status";
import { Table } from "../ui/table";
import { Term } from "../ui/term";

const sourceTones: Record<Source["state"], Tone> = { ok: "good", absent: "plain", failed: "warning", hung: "warning" };

export function HostFactsCard({ host: { facts, agentVersion, enrolledAt } }: { host: Host }): ReactNode {
  const processors = [facts?.cpuModel, facts?.cpuCount && counted(facts.cpuCount, "thread")].filter(Boolean);
  return (
    <Card title="Machine">
      <Facts
        facts={[
          ["Hostname", facts?.hostname ?? null],
          ["System", facts?.os ?? null],
          ["Kernel", [facts?.kernel, facts?.architecture].filter(Boolean).join(", ") || null],
          ["Processor", processors.join(", ") || null],
          ["Memory", formatValue("bytes", facts?.memoryTotalBytes ?? null)],
          ["Driver", facts?.driverVersion ?? null],
          [
            "CUDA",
            facts?.cudaVersion ?? null,
            "The newest CUDA that the driver supports, not a toolkit that is installed.",
          ],
          ["Agent", agentVersion],
          ["Added", formatMoment(secondsOf(enrolledAt))],
        ]}
      />
    </Card>
  );
}

export function SourcesCard({ sources }: { sources: Source[] }): ReactNode {
  const means = "Where the agent reads its values. NVML is the management library of NVIDIA's driver.";
  return (
    <Card title="Sources">
      <Table
        label="Sources"
        items={sources}
        keyOf={({ name }) => name}
        empty="The agent has not reported its sources yet."
        columns={[
          { name: "Source", heading: <Term means={means}>Source</Term>, cell: ({ name }) => name },
          { name: "State", cell: ({ state }) => <Status tone={sourceTones[state]}>{state}</Status> },
          { name: "Detail", fit: "wrap", cell: ({ detail }) => detail ?? "" },
        ]}
      />
    </Card>
  );
}
