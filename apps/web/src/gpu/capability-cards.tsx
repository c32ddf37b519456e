import type { FleetGpu, Opencl } from "@warpwatch/model";
import { Columns3 } from "lucide-react";
import type { ReactNode } from "react";
import { factText, joinKnown } from "../lib/fact-text";
import { comparePath, hostPath } from "../lib/paths";
import { DeviceFold } from "../opencl/device";
import { devicesOf } from "../opencl/devices";
import { LinkButton } from "../ui/controls";
import { type Fact, Facts } from "../ui/facts";
import { Folds } from "../ui/fold";
import { Card, Columns, Muted, Reported, Stack } from "../ui/layout";
import { Status } from "../ui/status";
import { type GpuFact, gpuFacts, readLink, vendorNames } from "./capability";

function linkFacts(gpu: FleetGpu): Fact[] {
  const link = readLink(gpu);
  if (!link) return [];
  const value = (
    <>
      <Reported>{link.now}</Reported>
      <div>{link.isFault ? <Status tone="warning">{link.note}</Status> : <Muted>{link.note}</Muted>}</div>
    </>
  );
  return [["PCIe link", value, "The link to the host as it is now: its generation, and its number of lanes."]];
}

function identityFacts(gpu: FleetGpu): Fact[] {
  const usual = factText(gpu.defaultPowerLimitWatts, "W");
  const limit = factText(gpu.powerLimitWatts, "W");
  return [
    ["Model", gpu.name],
    ["Maker", joinKnown([vendorNames[gpu.vendor], gpu.integrated && "integrated"])],
    ["Id", <code key="id">{gpu.id}</code>],
    ["Serial number", gpu.serialNumber],
    ["PCI address", gpu.pciAddress, "Where the GPU sits on the host's PCI Express bus."],
    ["Kernel driver", gpu.kernelDriver],
    ["VBIOS", gpu.vbiosVersion, "The version of the card's firmware."],
    ["Power limit", limit && usual && limit !== usual ? `${limit} (${usual} by default)` : limit],
  ];
}

export function CapabilityCard({ gpu }: { gpu: FleetGpu }): ReactNode {
  const factsOf = (group: GpuFact["group"]): Fact[] =>
    gpuFacts
      .filter((fact) => fact.group === group && fact.appliesTo(gpu))
      .map(({ label, read, means }) => [label, read(gpu), means]);
  const groups = {
    Compute: factsOf("Compute"),
    "Memory and video": factsOf("Memory and video"),
    "Card and connections": [...identityFacts(gpu), ...linkFacts(gpu), ...factsOf("Connections")],
  };
  return (
    <Card
      title="Capability"
      action={
        <LinkButton href={comparePath(gpu.id)} prefetch={false}>
          <Columns3 /> Compare
        </LinkButton>
      }
    >
      <Columns>
        {Object.entries(groups).map(([title, facts]) => (
          <Stack key={title}>
            <h3>{title}</h3>
            <Facts facts={facts} />
          </Stack>
        ))}
      </Columns>
    </Card>
  );
}

export function GpuOpenclCard({ gpu, opencl }: { gpu: FleetGpu; opencl: Opencl | null }): ReactNode {
  const devices = opencl ? devicesOf(opencl).filter(({ device }) => device.gpuId === gpu.id) : [];
  return (
    <Card
      title="OpenCL"
      action={
        <LinkButton href={`${hostPath(gpu.hostId)}?tab=opencl`} prefetch={false}>
          All of the host's devices
        </LinkButton>
      }
    >
      {devices.length > 0 ? (
        <Folds>
          {devices.map((listed) => (
            <DeviceFold key={listed.key} listed={listed} gpus={[]} startsOpen={devices.length === 1} />
          ))}
        </Folds>
      ) : (
        <Muted>{opencl ? "No OpenCL platform on the host shows this GPU." : "OpenCL is not reported."}</Muted>
      )}
    </Card>
  );
}
