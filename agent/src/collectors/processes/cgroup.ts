import type { GpuProcess } from "@warpwatch/model";
import { textOrNull } from "../collector";

/** What the names of a process's control groups tell. */
export interface Placement {
  container: GpuProcess["container"];
  podUid: string | null;
  slurmJobId: string | null;
}

/** Each runtime's name for the group, by systemd's convention or its own. The monitors beside them do not match. */
const CONTAINERS: [runtime: string | null, pattern: RegExp][] = [
  ["docker", /\/docker[-/]([\da-f]{64})(?:\.scope)?(?=\/)/g],
  ["podman", /\/libpod-(?:payload-)?([\da-f]{64})(?:\.scope)?(?=\/)/g],
  ["containerd", /[/:](?:cri-containerd|nerdctl)[-:]([\da-f]{64})(?:\.scope)?(?=\/)/g],
  ["cri-o", /[/:]crio[-:]([\da-f]{64})(?:\.scope)?(?=\/)/g],
  ["lxc", /\/(?:lxc\.payload[./]|lxc\/)([^/]+)(?=\/)/g],
  ["apptainer", /\/(?:apptainer|singularity)[-/](\d+)(?:\.scope)?(?=\/)/g],
  [null, /\/([\da-f]{64})(?=\/)/g],
];

/** systemd writes a UID's dashes as underscores. A static pod's UID is a plain digest. */
const POD = /[/-]pod([\da-f]{8}(?:[-_][\da-f]{4}){3}[-_][\da-f]{12}|[\da-f]{32})[/.]/g;
const SLURM_JOB = /\/(?:slurm[^/]*\/uid_\d+|[^/]*slurmstepd\.scope)\/job_(\d{1,20})\//;

/** The innermost, where containers are nested. */
function containerIn(path: string): Placement["container"] {
  let innermost: Placement["container"] = null;
  let depth = 0;
  for (const [runtime, pattern] of CONTAINERS) {
    for (const match of path.matchAll(pattern)) {
      const id = textOrNull(match[1]);
      const end = match.index + match[0].length;
      if (id && end > depth) [innermost, depth] = [{ id, runtime }, end];
    }
  }
  return innermost;
}

function podIn(path: string): string | null {
  // An agent in a pod with a cgroup namespace of its own sees the others by relative paths, which may skip that name.
  const uid = /kubepods|^\/\.\.\//.test(path) ? [...path.matchAll(POD)].at(-1)?.[1] : undefined;
  return uid?.replaceAll("_", "-") ?? null;
}

/** Reads /proc/PID/cgroup, which has a line for each hierarchy of version 1, and one for version 2. */
export function placementOf(cgroup: string): Placement {
  const paths = [...new Set([...cgroup.matchAll(/^\d+:[^:\n]*:(.*)$/gm)].map(([, path]) => `${path}/`))];
  const first = <Found>(find: (path: string) => Found | null): Found | null =>
    paths.map(find).find((found) => found !== null) ?? null;
  return {
    container: first(containerIn),
    podUid: first(podIn),
    slurmJobId: first((path) => SLURM_JOB.exec(path)?.[1] ?? null),
  };
}
