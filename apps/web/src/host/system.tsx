import type { HostDetail, HostFacts, InstalledKernel, InstalledTool } from "@warpwatch/model";
import type { ReactNode } from "react";
import { isNvidia } from "../gpu/capability";
import { NOT_REPORTED } from "../lib/format";
import { type Fact, Facts } from "../ui/facts";
import { Card, Columns, Row } from "../ui/layout";
import { Status, Tag } from "../ui/status";
import { type Column, Table } from "../ui/table";
import { Term } from "../ui/term";
import { HostFactsCard } from "./host-facts";
import { moduleText } from "./system-words";

function tagged(text: string | null, tag: string | false): ReactNode {
  return (
    <Row>
      {text ?? "unknown version"} {tag && <Tag>{tag}</Tag>}
    </Row>
  );
}

const moduleColumn: Column<InstalledKernel> = {
  name: "NVIDIA module",
  heading: <Term means="Started with a kernel that lacks it, the host has no NVIDIA driver.">NVIDIA module</Term>,
  cell: (kernel) => (kernel.hasNvidiaModule === false ? <Status tone="warning">none</Status> : moduleText(kernel)),
};

function KernelsCard({ facts, usesNvidia }: { facts: HostFacts | null; usesNvidia: boolean }): ReactNode {
  const kernels = facts?.installedKernels;
  return (
    <Card title="Installed kernels">
      <Table
        label="Installed kernels"
        items={kernels ?? []}
        keyOf={({ version }) => version}
        empty={kernels ? "None found, as is usual in a container." : NOT_REPORTED}
        columns={[
          { name: "Kernel", cell: ({ version }) => tagged(version, version === facts?.kernel && "running") },
          ...(usesNvidia ? [moduleColumn] : []),
        ]}
      />
    </Card>
  );
}

function ToolsCard({ title, tools }: { title: string; tools: InstalledTool[] | null | undefined }): ReactNode {
  return (
    <Card title={title}>
      <Table
        label={title}
        items={tools ?? []}
        keyOf={({ path }) => path}
        empty={tools ? "None found." : NOT_REPORTED}
        columns={[
          { name: "Name", cell: ({ name }) => name },
          { name: "Version", cell: ({ version, isDefault }) => tagged(version, isDefault && "default") },
          { name: "Path", fit: "wrap", cell: ({ path }) => <code>{path}</code> },
        ]}
      />
    </Card>
  );
}

export function HostSystem({ host }: { host: HostDetail }): ReactNode {
  const { facts, gpus } = host;
  // A host whose driver fails lists no GPUs, and is where these facts matter most.
  const usesNvidia =
    gpus.some(isNvidia) ||
    Boolean(facts?.driverVersion) ||
    Boolean(facts?.installedKernels?.some(({ hasNvidiaModule }) => hasNvidiaModule));
  const drivers = [...new Set(gpus.flatMap(({ kernelDriver }) => kernelDriver ?? []))];
  const nvidia: Fact[] = [
    ["NVIDIA driver", facts?.driverVersion ?? null],
    ["CUDA", facts?.cudaVersion ?? null, "The newest CUDA that the driver supports, not a toolkit that is installed."],
  ];
  return (
    <>
      <Columns>
        <HostFactsCard host={host} />
        <Card title="Software">
          <Facts
            facts={[
              ["System", facts?.os ?? null],
              ["Running kernel", facts?.kernel ?? null],
              ["GPU kernel drivers", drivers.join(", ") || null],
              ...(usesNvidia ? nvidia : []),
              ["Agent", host.agentVersion],
            ]}
          />
        </Card>
      </Columns>
      <Columns>
        <KernelsCard facts={facts} usesNvidia={usesNvidia} />
        {(usesNvidia || Boolean(facts?.cudaToolkits?.length)) && (
          <ToolsCard title="CUDA toolkits" tools={facts?.cudaToolkits} />
        )}
        <ToolsCard title="Compilers" tools={facts?.compilers} />
      </Columns>
    </>
  );
}
