// Made-up AMD and Intel cards and their clients, laid out as the kernel lays them out.
import type { Tree } from "../driver/tree";

export const AMD = "0000:03:00.0";
export const ARC = "0000:0b:00.0";
export const INTEGRATED = "0000:00:02.0";

const under = (folder: string, files: Tree): Tree =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

/** Files of card `number`'s PCI device, and of its sensors. */
export const deviceFiles = (number: number, files: Tree) => under(`sys/class/drm/card${number}/device`, files);
export const sensorFiles = (number: number, files: Tree) => deviceFiles(number, under("hwmon/hwmon3", files));

export function card(number: number, driver: string, address: string, model: string, files: Tree = {}): Tree {
  const uevent = `DRIVER=${driver}\nPCI_ID=${model}\nPCI_SUBSYS_ID=F00D:0001\nPCI_SLOT_NAME=${address}\n`;
  return deviceFiles(number, { uevent, [`drm/renderD${128 + number}/dev`]: "226:128\n", ...files });
}

export const amdCard = (number = 0, files: Tree = {}, address = AMD): Tree => ({
  ...card(number, "amdgpu", address, "1002:F001", {
    gpu_busy_percent: "40\n",
    mem_busy_percent: "7\n",
    mem_info_vram_total: `${2 ** 34}\n`,
    mem_info_vram_used: `${2 ** 30}\n`,
    ...files,
  }),
  ...sensorFiles(number, {
    power1_average: "120500000\n",
    power1_cap: "200000000\n",
    temp1_label: "edge\n",
    temp1_input: "61000\n",
    temp2_label: "mem\n",
    temp2_input: "70000\n",
    freq1_input: "2100000000\n",
    freq2_input: "1000000000\n",
    pwm1: "102\n",
    fan1_input: "1300\n",
    fan1_max: "3300\n",
  }),
});

export const i915Card = (number = 1, address = ARC): Tree => ({
  ...card(number, "i915", address, "8086:F002"),
  [`sys/class/drm/card${number}/gt_act_freq_mhz`]: "900\n",
});

export const xeCard = (number = 1, files: Tree = {}): Tree =>
  card(number, "xe", ARC, "8086:F003", { "tile0/gt0/freq0/act_freq": "1800\n", ...files });

/** `figures` are the keys of fdinfo without their "drm-". */
export function fdinfo(address: string, id: number, figures: Record<string, string | number> = {}): string {
  const lines = Object.entries({ pdev: address, "client-id": id, ...figures });
  return `pos:\t0\nflags:\t02100002\n${lines.map(([key, value]) => `drm-${key}:\t${value}\n`).join("")}`;
}

/** What /proc/PID/fdinfo holds for a process's descriptors, which are numbered from 3. */
export const infoFiles = (pid: number, ...infos: string[]): Tree =>
  Object.fromEntries(infos.map((info, position) => [`proc/${pid}/fdinfo/${3 + position}`, info]));

export function holder(pid: number, name: string, infos: string[], device = "renderD128"): Tree {
  const links = infos.map((_, position) => [`fd/${3 + position}`, `-> /dev/dri/${device}`]);
  return {
    ...infoFiles(pid, ...infos),
    ...under(`proc/${pid}`, {
      comm: `${name}\n`,
      cmdline: `${name}\0`,
      stat: `${pid} (${name}) S ${"0 ".repeat(18)}100 0 0\n`,
      status: "Uid:\t0\t0\t0\t0\n",
      "fd/0": "-> /dev/null",
      ...Object.fromEntries(links),
    }),
  };
}
