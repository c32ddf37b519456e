import type { HostBinaries as Binaries, FleetGpu, Start } from "@warpwatch/model";
import { type ReactNode, useState } from "react";
import { modelsOf } from "../fleet/model";
import { joinKnown } from "../lib/fact-text";
import { Segments } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Facts } from "../ui/facts";
import { Fold, Folds } from "../ui/fold";
import { Card, Empty, Muted, Row, Stack } from "../ui/layout";
import { Notice, Status, Tag } from "../ui/status";
import { Term } from "../ui/term";
import { fixText, gravestFirst, type HostFile, outcomes, sharesText } from "./outcomes";

const JIT_MEANS =
  "Just in time: the driver compiles the file's PTX at its first use, which can take from seconds to minutes.";

const buildSystems = [
  ["nvcc", "nvcc"],
  ["cmake", "CMake"],
  ["opencv", "OpenCV"],
  ["pytorch", "PyTorch"],
] as const;

function Flags({ flags }: { flags: NonNullable<Start["flags"]> }): ReactNode {
  const [system, setSystem] = useState<keyof typeof flags>("nvcc");
  return (
    <>
      <Segments label="Build system" choices={buildSystems} value={system} onChange={setSystem} />
      <Copyable text={flags[system]} />
    </>
  );
}

function gpusOf({ gpu: capability }: Start, gpus: FleetGpu[]): string {
  const matching = gpus.filter(({ computeCapability }) => computeCapability === capability);
  return matching.length > 0 ? `${modelsOf(matching)} (${capability})` : `compute capability ${capability}`;
}

function StartOn({ start, gpus }: { start: Start; gpus: FleetGpu[] }): ReactNode {
  const { words, tone } = outcomes[start.outcome];
  return (
    <Stack>
      <div>
        <Row>
          <Status tone={tone}>{`On ${gpusOf(start, gpus)} it ${words}`}</Status>
          <Muted>{start.shares && sharesText(start.shares)}</Muted>
        </Row>
        <p>{start.reason}</p>
        {start.fix && (
          <p>
            <strong>Fix:</strong> {fixText(start)}
          </p>
        )}
      </div>
      {start.flags && <Flags flags={start.flags} />}
    </Stack>
  );
}

function MappedBy({ pids, gpus }: { pids: number[]; gpus: FleetGpu[] }): ReactNode {
  if (pids.length === 0) return "no GPU process";
  const processes = gpus.flatMap((gpu) => gpu.processes);
  return pids.map((pid) => {
    const process = processes.find((each) => each.pid === pid);
    return (
      <div key={pid}>
        {joinKnown([String(pid), process?.user], " · ")} <code>{process?.command}</code>
      </div>
    );
  });
}

function File({ file, gpus, startsOpen }: { file: HostFile; gpus: FleetGpu[]; startsOpen: boolean }): ReactNode {
  const nameAt = file.path.lastIndexOf("/") + 1;
  const targets = (list: string[]): string | null => (file.error ? null : list.join(", ") || "none");
  return (
    <Fold
      startsOpen={startsOpen}
      summary={
        <>
          <strong>{file.path.slice(nameAt)}</strong>
          <Muted>{file.path.slice(0, nameAt)}</Muted>
          {file.watched && <Tag>watched</Tag>}
        </>
      }
      aside={
        <>
          {file.error && <Status tone="plain">not read</Status>}
          {file.starts.map(({ gpu, outcome }) => (
            <Status key={gpu} tone={outcomes[outcome].tone}>
              {outcomes[outcome].words + (file.starts.length > 1 ? ` on ${gpu}` : "")}
            </Status>
          ))}
        </>
      }
    >
      {file.error && <Notice tone="plain">{file.error}</Notice>}
      {file.starts.map((start) => (
        <StartOn key={start.gpu} start={start} gpus={gpus} />
      ))}
      <Facts
        facts={[
          ["Native code", targets(file.cubin), "Cubins: machine code, each for one family of GPUs."],
          ["PTX", targets(file.ptx), "Portable code, which the driver can compile for that GPU and newer ones."],
          ["Mapped by", <MappedBy key="pids" pids={file.pids} gpus={gpus} />, "The processes that have it loaded."],
        ]}
      />
    </Fold>
  );
}

export function HostBinaries({ binaries, gpus }: { binaries: Binaries | null; gpus: FleetGpu[] }): ReactNode {
  const files = gravestFirst(binaries?.files ?? []);
  return (
    <>
      {binaries?.detail && <Notice tone="plain">{binaries.detail}</Notice>}
      {files.length === 0 ? (
        <Empty title={binaries ? "No files with CUDA code found" : "Binaries are not reported"}>
          <p>
            The agent inspects what processes on NVIDIA GPUs have loaded, and the paths given to it with --binary. To
            inspect a file or folder yourself:
          </p>
          <Copyable text="warpwatch inspect PATH" />
        </Empty>
      ) : (
        <Card
          title="Binaries"
          about={
            <>
              Whether the CUDA code in each file starts on this host natively, by <Term means={JIT_MEANS}>JIT</Term> or
              not at all.
            </>
          }
        >
          <Folds>
            {files.map((file, at) => (
              <File key={file.path} file={file} gpus={gpus} startsOpen={at === 0} />
            ))}
          </Folds>
        </Card>
      )}
    </>
  );
}
