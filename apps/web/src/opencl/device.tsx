import { type FleetGpu, type OpenclDevice, openclTypeWords } from "@warpwatch/model";
import type { ReactNode } from "react";
import { factText, joinKnown } from "../lib/fact-text";
import { gpuTitle } from "../lib/format";
import { gpuPath } from "../lib/paths";
import { TextLink } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { type Fact, Facts } from "../ui/facts";
import { Fold } from "../ui/fold";
import { Columns, Muted } from "../ui/layout";
import { Status, Tag } from "../ui/status";
import type { ListedDevice } from "./devices";

function limitFacts(device: OpenclDevice): Fact[] {
  const widths = Object.entries(device.vectorWidths).map(([type, width]) => width !== null && `${type}\u00a0${width}`);
  return [
    [
      "Compute units",
      device.computeUnits,
      "A GPU's are its multiprocessors, each with many cores; a CPU's, its threads.",
    ],
    ["Work-group size", device.maxWorkGroupSize, "The most work-items in one group."],
    ["Local memory", factText(device.localMemoryBytes, "bytes"), "Fast memory that one work-group shares."],
    ["Global memory", factText(device.globalMemoryBytes, "bytes")],
    ["Largest allocation", factText(device.maxAllocationBytes, "bytes"), "The largest single buffer."],
    ["Unified memory", factText(device.unifiedMemory), "Whether it uses the host's memory, so that nothing is copied."],
    ["Images", factText(device.imageSupport)],
    ["Doubles", factText(device.doubleSupport), "64-bit floating point."],
    ["Vector widths", joinKnown(widths), "The vector length that it prefers for each type; 0 if it lacks the type."],
  ];
}

function identityFacts({ device, platform, loaders }: ListedDevice): Fact[] {
  return [
    ["Type", openclTypeWords[device.type]],
    ["Platform", platform.name],
    ["Vendor", device.vendor],
    ["Available", factText(device.available)],
    ["OpenCL", device.openclVersion],
    ["OpenCL C", device.openclCVersion, "The version of the language that its kernels are written in."],
    ["Driver", device.driverVersion],
    ["Shown by", joinKnown(loaders.map(({ path }) => path)) ?? "no loader", "The loaders that lead to it."],
  ];
}

interface DeviceProps {
  listed: ListedDevice;
  /** Those that it may link to. */
  gpus: FleetGpu[];
  startsOpen: boolean;
}

export function DeviceFold({ listed, gpus, startsOpen }: DeviceProps): ReactNode {
  const { device, defaults, forOpencv } = listed;
  const gpu = gpus.find(({ id }) => id === device.gpuId);
  const link = gpu && <TextLink href={gpuPath(gpu.id)}>{`${gpuTitle(gpu)} · ${gpu.name}`}</TextLink>;
  const physical: Fact[] = link ? [["Physical GPU", link]] : [];
  return (
    <Fold
      startsOpen={startsOpen}
      summary={
        <>
          <strong>{device.name}</strong>
          <Muted>{gpu ? gpuTitle(gpu) : openclTypeWords[device.type]}</Muted>
          {defaults.map((words) => (
            <Tag key={words}>{words}</Tag>
          ))}
          {device.available === false && <Status tone="warning">not available</Status>}
        </>
      }
      aside={<Muted>{device.opencvDevice && <code>{device.opencvDevice}</code>}</Muted>}
    >
      <Columns>
        <Facts facts={[...identityFacts(listed), ...physical]} />
        <Facts facts={limitFacts(device)} />
      </Columns>
      {forOpencv ? <Copyable text={forOpencv} /> : <Muted>No value of OPENCV_OPENCL_DEVICE selects it.</Muted>}
    </Fold>
  );
}
