import {
  deviceAt,
  type FleetGpu,
  type Opencl,
  type OpenclLoader,
  type OpenclPlatform,
  openclTypeWords,
  opencvLoaderOf,
} from "@warpwatch/model";
import type { ReactNode } from "react";
import { joinKnown } from "../lib/fact-text";
import { gpuTitle } from "../lib/format";
import { Copyable } from "../ui/copyable";
import { type Fact, Facts } from "../ui/facts";
import { Folds } from "../ui/fold";
import { Card, Columns, Empty, Muted, Stack } from "../ui/layout";
import { Notice, Status } from "../ui/status";
import { DeviceFold } from "./device";
import { devicesOf, isFault } from "./devices";

/** With more devices than this, each starts folded. */
const MOST_OPEN = 3;

const troubles = { failed: "Failed.", hung: "Hung.", untrusted: "Not trusted.", skipped: "Skipped." };

function Trouble({ of: { state, detail } }: { of: OpenclLoader | OpenclPlatform }): ReactNode {
  if (state === "ok") return detail && <Muted>{detail}</Muted>;
  return (
    <Notice tone={isFault(state) ? "warning" : "plain"}>
      <strong>{troubles[state]}</strong> {detail}
    </Notice>
  );
}

function Loader({ loader, opencl, gpus }: { loader: OpenclLoader; opencl: Opencl; gpus: FleetGpu[] }): ReactNode {
  function gets(place: OpenclLoader["defaultDevice"], otherwise: ReactNode): ReactNode {
    const device = deviceAt(opencl, place);
    if (!device) return loader.state === "ok" ? otherwise : null;
    const gpu = gpus.find(({ id }) => id === device.gpuId);
    return (
      <>
        <strong>{device.name}</strong> <Muted>{gpu ? gpuTitle(gpu) : openclTypeWords[device.type]}</Muted>
      </>
    );
  }
  const platforms = joinKnown(loader.platforms.map((at) => opencl.platforms[at]?.name));
  const onCpu = "no device, so it runs on the CPU";
  const forOpencv: Fact = [
    "OpenCV gets",
    gets(loader.opencvDefaultDevice, gpus.length > 0 ? <Status tone="warning">{onCpu}</Status> : onCpu),
    "OpenCV opens this loader. This is its choice while OPENCV_OPENCL_DEVICE is not set.",
  ];
  return (
    <Stack>
      <h3>{joinKnown(loader.names) ?? "Opened only by its path"}</h3>
      <Trouble of={loader} />
      <Facts
        facts={[
          ["File", <code key="path">{loader.path}</code>],
          ["Platforms", platforms ?? (loader.state === "ok" ? "none" : null), "In the order that programs see them."],
          [
            "A program gets",
            gets(loader.defaultDevice, "no device"),
            "The default device of the first platform, which a program that does not choose ends up on.",
          ],
          ...(loader === opencvLoaderOf(opencl.loaders) ? [forOpencv] : []),
        ]}
      />
    </Stack>
  );
}

export function HostOpencl({ opencl, gpus }: { opencl: Opencl | null; gpus: FleetGpu[] }): ReactNode {
  if (!opencl) {
    return (
      <Empty title="OpenCL is not reported">
        <p>The agent asks the host's OpenCL drivers shortly after it starts.</p>
      </Empty>
    );
  }
  if (opencl.loaders.length === 0 && opencl.platforms.length === 0) {
    return (
      <Empty title="This host has no OpenCL loader">
        <p>Programs reach OpenCL through libOpenCL.so.1. On Debian and Ubuntu, this installs it:</p>
        <Copyable text="sudo apt install ocl-icd-libopencl1" />
      </Empty>
    );
  }
  const devices = devicesOf(opencl);
  return (
    <>
      <Card
        title="Which device a program gets"
        about="A program opens a loader, which lists the platforms (drivers). Two loaders on one host can disagree."
      >
        <Columns>
          {opencl.loaders.map((loader) => (
            <Loader key={loader.path} loader={loader} opencl={opencl} gpus={gpus} />
          ))}
        </Columns>
      </Card>
      {opencl.platforms.map((platform, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the index is a platform's identity, and names can repeat.
        <Card key={at} title={platform.name} about={joinKnown([platform.vendor, platform.version], " · ")}>
          <Trouble of={platform} />
          {platform.state === "ok" && platform.devices.length === 0 && <Muted>This platform has no devices.</Muted>}
          {platform.devices.length > 0 && (
            <Folds>
              {devices
                .filter((listed) => listed.platform === platform)
                .map((listed) => (
                  <DeviceFold key={listed.key} listed={listed} gpus={gpus} startsOpen={devices.length <= MOST_OPEN} />
                ))}
            </Folds>
          )}
        </Card>
      ))}
    </>
  );
}
