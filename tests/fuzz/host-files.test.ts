import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openSampler } from "@warpwatch/agent/collectors";
import { readMachine } from "@warpwatch/agent/state";
import { judgeHost } from "@warpwatch/checks";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { pciTree, plant, type Tree } from "../driver/tree";
import { viewOf } from "../driver/watch";
import { AMD, ARC, amdCard, fdinfo, holder, xeCard } from "../drm/cards";
import { cases, damagedText } from "../support/fuzz";
import { cleanUp, scratchFolder } from "../support/processes";

afterAll(cleanUp);

// The drivers' surveys start children, and read nothing of the tree.
vi.mock("../../agent/src/children", async (original) => ({
  ...(await original()),
  runConfined: async () => ({ state: "failed", detail: "was not started" }),
}));

const CPU = "sys/devices/system/cpu";
const PORT = "sys/class/infiniband/mlx5_0/ports/1";

/** A made-up host, with a file for each of the agent's parsers. */
const host: Tree = {
  ...amdCard(),
  ...xeCard(),
  ...pciTree("0000:05:00.0", { current_link_speed: "16.0 GT/s PCIe\n", max_link_width: "16\n", numa_node: "0\n" }),
  ...holder(70, "train", [
    fdinfo(AMD, 1, { "engine-gfx": "1000 ns", "memory-vram": "2048 KiB" }),
    fdinfo(ARC, 2, { "cycles-rcs": 10, "total-cycles-rcs": 100, "resident-vram0": "4 MiB" }),
  ]),
  "proc/70/cgroup": "0::/system.slice/slurmstepd.scope/job_12/step_0\n",
  "proc/70/environ": "CUDA_VISIBLE_DEVICES=0\0SLURM_JOB_ID=12\0",
  "proc/70/maps": "1000-2000 r-xp 00000000 08:01 6 /usr/lib/libOpenCL.so.1.0.0\n",
  "proc/stat": "cpu  100 0 100 700 100 0 0 0 50 0\n",
  "proc/meminfo": "MemTotal:  8388608 kB\nMemAvailable:  6291456 kB\n",
  "proc/loadavg": "1.25 0.50 0.25 1/100 7\n",
  "proc/uptime": "900.50 100.00\n",
  "proc/cpuinfo": "processor\t: 0\nvendor_id\t: GenuineIntel\nmodel name\t: Made-up CPU\nflags\t: avx2\n",
  "proc/self/mountinfo": "22 1 0:21 / /proc rw - proc proc rw,hidepid=0\n",
  "proc/sys/kernel/hostname": "node7\n",
  "proc/sys/kernel/osrelease": "6.1.0\n",
  "proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  Sat Aug 19 2023\n",
  "sys/module/nvidia/version": "535.104.05\n",
  [`${CPU}/online`]: "0-1\n",
  [`${CPU}/cpu0/topology/thread_siblings_list`]: "0,1\n",
  [`${CPU}/cpu0/topology/physical_package_id`]: "0\n",
  "sys/devices/system/node/online": "0-1\n",
  "sys/class/dmi/id/chassis_type": "23\n",
  "sys/class/dmi/id/product_name": "Made-up server\n",
  [`${PORT}/link_layer`]: "InfiniBand\n",
  [`${PORT}/state`]: "4: ACTIVE\n",
  [`${PORT}/rate`]: "400 Gb/sec (4X NDR)\n",
  [`${PORT}/counters/symbol_error`]: "3\n",
  "dev/kmsg": "4,1,5000000,-;NVRM: Xid (PCI:0000:05:00): 79, pid=70, name=train\n",
  "etc/os-release": 'NAME=Linux\nPRETTY_NAME="Some Linux 9"\n',
  "etc/passwd": "root:x:0:0::/root:/bin/sh\n",
  "usr/share/misc/pci.ids": "1002  AMD\n\tf001  Made-up [Radeon]\n",
  "usr/local/cuda-12.8/version.json": '{"cuda":{"version":"12.8.1"}}',
  "usr/local/cuda-12.8/bin/nvcc": "",
  "usr/lib/modules/6.1.0/modules.dep": "updates/dkms/nvidia.ko: kernel/drm.ko\n",
  "var/lib/dpkg/status": "Package: nvidia-dkms-535\nStatus: install ok installed\nVersion: 535.104.05-1\n",
};

/** What the agent makes of a tree. `viewOf` checks that a hub would take it. */
async function observe(tree: Tree) {
  const root = plant(scratchFolder(), tree);
  let now = 0;
  const sampler = openSampler({ root, machineKey: "a", xidsAfterSeconds: -1, now: () => now });
  try {
    for (let steps = 0; steps < 3 || sampler.isSurveying(); steps++, now++) {
      viewOf(await sampler.observe());
      await sleep(1);
    }
    const view = viewOf(await sampler.observe());
    const failures = view.status.sources.filter(({ detail }) =>
      /TypeError|RangeError|Cannot read prop/.test(`${detail}`),
    );
    expect(failures).toEqual([]);
    expect(JSON.stringify(judgeHost({ ...view, now, recent: () => () => [] }))).not.toContain("check itself failed");
    expect(readMachine(root, undefined).name).not.toBe("");
    return view;
  } finally {
    sampler.close();
    rmSync(root, { recursive: true });
  }
}

test("damage to /proc and sysfs never gives facts or a status that a hub would refuse", async () => {
  const whole = await observe(host);
  expect(whole.gpus).toHaveLength(2);
  expect(whole.gpu.processes).toMatchObject([{ pid: 70, slurmJobId: "12" }]);
  expect(whole.status.health).toMatchObject({ xids: [{ code: 79 }], infinibandPorts: [{}] });

  const files = Object.entries(host).filter(([, text]) => !text.startsWith("-> "));
  const damage = fc.oneof(...files.map(([path, text]) => fc.tuple(fc.constant(path), damagedText(text))));
  const damages = fc.array(fc.noBias(damage), { minLength: 1, maxLength: 40, size: "max" });
  const property = fc.asyncProperty(
    damages,
    async (some) => void (await observe({ ...host, ...Object.fromEntries(some) })),
  );
  await fc.assert(property, { numRuns: cases(4) });
});
