import { basename, join } from "node:path";
import type { GpuProcess } from "@warpwatch/model";
import { textOrNull } from "../collector";
import { listFolder } from "../files";
import { placementOf } from "./cgroup";

export type Workload = Pick<GpuProcess, "container" | "pod" | "slurmJobId">;
type Environment = Record<string, string>;

/** These runtimes make no control group unless they are given limits. */
function containerIn({ APPTAINER_CONTAINER, SINGULARITY_CONTAINER, ENROOT_PID }: Environment): Workload["container"] {
  const image = textOrNull(basename(APPTAINER_CONTAINER ?? SINGULARITY_CONTAINER ?? ""));
  if (image) return { id: image, runtime: "apptainer" };
  const pid = textOrNull(ENROOT_PID);
  return pid ? { id: pid, runtime: "enroot" } : null;
}

/** The kubelet keeps a pod's logs in a folder called NAMESPACE_NAME_UID. */
function podOf(root: string, uid: string, { POD_NAME, POD_NAMESPACE }: Environment): Workload["pod"] {
  const folder = listFolder(join(root, "var/log/pods")).find((name) => name.endsWith(`_${uid}`));
  const [namespace, name] = folder?.split("_") ?? [POD_NAMESPACE, POD_NAME];
  return { uid, name: textOrNull(name), namespace: textOrNull(namespace) };
}

/** What a process belongs to. Its control groups come first, since it chooses its environment itself. */
export function workloadOf(root: string, cgroup: string, environment: Environment): Workload {
  const { container, podUid, slurmJobId } = placementOf(cgroup);
  return {
    container: container ?? containerIn(environment),
    pod: podUid === null ? null : podOf(root, podUid, environment),
    slurmJobId: slurmJobId ?? environment.SLURM_JOB_ID?.match(/^\d{1,20}$/)?.[0] ?? null,
  };
}
