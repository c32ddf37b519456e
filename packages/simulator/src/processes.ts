import { type GpuProcess, unknownProcess } from "@warpwatch/model";
import type { HostPlan } from "./fleet";
import { digestOf, uuidOf } from "./ids";
import type { Job } from "./jobs";

function placeOf({ scheduler }: HostPlan, { key, user, kind }: Job): Partial<GpuProcess> {
  if (scheduler === "slurm") {
    const slurmJobId = String(400_000 + ((key >>> 0) % 90_000));
    return { slurmJobId, environment: { SLURM_JOB_ID: slurmJobId } };
  }
  if (!scheduler) return {};
  const id = digestOf("container", key);
  if (scheduler === "docker") return { container: { id, runtime: "docker" } };
  const pod = { uid: uuidOf("pod", key), name: `${kind}-${id.slice(-5)}`, namespace: user };
  return { container: { id, runtime: "containerd" }, pod };
}

/** A job's process on one GPU. `place` tells it from those on the job's other GPUs. */
export function processOf(plan: HostPlan, job: Job, place: number, utilizationPercent: number): GpuProcess {
  return {
    ...unknownProcess,
    pid: 2000 + ((job.key >>> 0) % 900_000) + place,
    user: job.user,
    command: job.command,
    type: "compute",
    utilizationPercent,
    environment: {},
    ...placeOf(plan, job),
  };
}

/** What keeps an integrated GPU from being quite idle. */
export const desktopProcess: GpuProcess = {
  ...unknownProcess,
  pid: 1733,
  user: "desktop",
  command: "/usr/bin/gnome-shell",
  memoryBytes: 180 * 2 ** 20,
  type: "graphics",
  utilizationPercent: 3,
  environment: {},
};
