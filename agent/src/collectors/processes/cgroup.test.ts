import { gpuProcessSchema } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { placementOf } from "./cgroup";

const nowhere = { container: null, podUid: null, slurmJobId: null };
const ids = fc.record({
  id: fc.stringMatching(/^[0-9a-f]{64}$/),
  uid: fc.uuid(),
  job: fc.nat().map(String),
  isVersion1: fc.boolean(),
});

/** ID, UID (U_I_D as systemd spells it) and JOB stand for what is to be found. */
const layouts: [path: string, runtime?: string | null][] = [
  ["/docker/ID", "docker"],
  ["/system.slice/docker-ID.scope", "docker"],
  ["/user.slice/user-1000.slice/user@1000.service/user.slice/docker-ID.scope", "docker"],
  ["/../docker-ID.scope", "docker"],
  ["/machine.slice/libpod-ID.scope/container", "podman"],
  ["/libpod_parent/libpod-ID", "podman"],
  ["/system.slice/nerdctl-ID.scope", "containerd"],
  ["/default/ID", null],
  ["/lxc/ID", "lxc"],
  ["/lxc.payload.ID/system.slice/cron.service", "lxc"],
  ["/lxc.payload.outer/system.slice/docker-ID.scope", "docker"],
  ["/kubepods/burstable/podUID/ID", null],
  ["/../../podUID/ID", null],
  ["/../../../burstable/podUID/ID", null],
  ["/kubepods/podUID/crio-ID", "cri-o"],
  ["/kubepods.slice/kubepods-podU_I_D.slice/crio-ID.scope/container", "cri-o"],
  [
    "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-podU_I_D.slice/cri-containerd-ID.scope",
    "containerd",
  ],
  ["/system.slice/containerd.service/kubepods-burstable-podU_I_D.slice:cri-containerd:ID", "containerd"],
  [`/docker/${"0".repeat(64)}/kubelet/kubepods/podUID/ID`, null],
  ["/slurm/uid_1000/job_JOB/step_0/task_0"],
  ["/slurm_node7/uid_1000/job_JOB"],
  ["/system.slice/slurmstepd.scope/job_JOB/step_batch/user/task_0"],
  ["/system.slice/node7_slurmstepd.scope/job_JOB/step_0/user/libpod-ID", "podman"],
];

test.for(layouts)("%s", ([layout, runtime]) => {
  fc.assert(
    fc.property(ids, ({ id, uid, job, isVersion1 }) => {
      const path = layout
        .replace("U_I_D", uid.replaceAll("-", "_"))
        .replace("UID", uid)
        .replace("ID", id)
        .replace("JOB", job);
      const text = isVersion1
        ? `12:rdma:/\n4:cpu,cpuacct:${path}\n1:name=systemd:/system.slice\n0::/\n`
        : `0::${path}\n`;
      expect(placementOf(text)).toEqual({
        container: runtime === undefined ? null : { id, runtime },
        podUid: /podU_?I_?D/.test(layout) ? uid : null,
        slurmJobId: layout.includes("JOB") ? job : null,
      });
    }),
    { numRuns: 10 },
  );
});

test.for([
  "/user.slice/user-1000.slice/session-3.scope",
  "/system.slice/docker.service",
  `/machine.slice/libpod-conmon-${"a".repeat(64)}.scope`,
  "/lxc.monitor.web",
  "/system.slice/slurmstepd.scope/system",
  "/batch/job_12",
])("%s is in nothing", (path) => {
  expect(placementOf(`0::${path}\n`)).toEqual(nowhere);
});

test("whatever a user calls a group, the result is fit to send", () => {
  const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("/", "/lxc/", "\n0::", "x".repeat(300)));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const { container } = placementOf(`0::${pieces.join("")}`);
      expect(gpuProcessSchema.parse({ pid: 1, container }).container).toEqual(container);
    }),
  );
});
