import type { Host, Source } from "@warpwatch/model";
import type { ReactNode } from "react";
import { joinKnown } from "../lib/fact-text";
import { formatValue } from "../lib/format";
import { formatMoment, secondsOf } from "../lib/time";
import { Facts } from "../ui/facts";
import { Card } from "../ui/layout";
import { Status, type Tone } from "../ui/status";
import { Table } from "../ui/table";
import { Term } from "../ui/term";
import { topologyText } from "./system-words";

const sourceTones: Record<Source["state"], Tone> = { ok: "good", absent: "plain", failed: "warning", hung: "warning" };

export function HostFactsCard({ host: { facts, enrolledAt } }: { host: Host }): ReactNode {
  return (
    <Card title="Machine">
      <Facts
        facts={[
          ["Hostname", facts?.hostname ?? null],
          ["Processor", joinKnown([facts?.cpuModel, facts?.architecture])],
          ["Topology", facts && topologyText(facts)],
          ["NUMA nodes", facts?.numaNodes ?? null, "Groups of processors, each with the memory that is nearest to it."],
          ["Memory", formatValue("bytes", facts?.memoryTotalBytes ?? null)],
          ["Added", formatMoment(secondsOf(enrolledAt))],
        ]}
      />
    </Card>
  );
}

export function SourcesCard({ sources }: { sources: Source[] }): ReactNode {
  const means =
    "Where the agent reads its values. NVML is the management library of NVIDIA's driver. An absent source is no fault.";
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
