import { afterAll, expect, test } from "vitest";
import { plant, type Tree } from "../../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { readTopology } from "./topology";

afterAll(cleanUp);

const CPUS = "sys/devices/system/cpu";
const INTEL = "vendor_id\t: GenuineIntel\nflags\t: fpu sse";
const ARM = "CPU implementer\t: 0x41";

const each = (file: string, values: (string | number)[]): Tree =>
  Object.fromEntries(values.map((value, cpu) => [`${CPUS}/cpu${cpu}/${file}`, `${value}\n`]));

function cpus(siblings: (string | number)[], packages = siblings.map(() => 0)): Tree {
  const all = `0-${siblings.length - 1}\n`;
  return {
    [`${CPUS}/online`]: all,
    [`${CPUS}/present`]: all,
    ...each("topology/thread_siblings_list", siblings),
    ...each("topology/physical_package_id", packages),
  };
}

const plain = cpus([0, 1, 2, 3]);
const uneven = cpus(["0-1", "0-1", 2, 3]);
const hybrid = { "sys/devices/cpu_core/cpus": "0-2\n", "sys/devices/cpu_atom/cpus": "3\n" };

// Sockets, cores, performance cores, efficiency cores, NUMA nodes.
test.each([
  [
    "two sockets",
    { ...cpus(["0,2", "1,3", "0,2", "1,3"], [0, 1, 0, 1]), "sys/devices/system/node/online": "0-1\n" },
    INTEL,
    [2, 2, null, null, 2],
  ],
  ["the kernel's own word", { ...plain, ...hybrid }, INTEL, [1, 4, 3, 1, null]],
  ["an older kernel on a hybrid", uneven, INTEL, [1, 3, 1, 2, null]],
  ["a thread that is offline", { ...uneven, [`${CPUS}/online`]: "0-2\n" }, INTEL, [1, 2, null, null, null]],
  ["a virtual machine", uneven, `${INTEL} hypervisor`, [1, 3, null, null, null]],
  ["Arm by capacity", { ...plain, ...each("cpu_capacity", [718, 997, 731, 1024]) }, ARM, [1, 4, 2, 2, null]],
  ["Arm by frequency", { ...plain, ...each("cpufreq/cpuinfo_max_freq", [14, 14, 14, 24]) }, ARM, [1, 4, 1, 3, null]],
  [
    "x86 not by frequency",
    { ...plain, ...each("cpufreq/cpuinfo_max_freq", [14, 14, 14, 24]) },
    INTEL,
    [1, 4, null, null, null],
  ],
  ["no package numbers", cpus([0, 1], [-1, -1]), ARM, [null, 2, null, null, null]],
  ["junk", { ...plain, [`${CPUS}/online`]: "0-99999999999\n" }, "", [null, null, null, null, null]],
])("%s", (_, tree, cpuinfo, expected) => {
  expect(Object.values(readTopology(plant(scratchFolder(), tree), cpuinfo))).toEqual(expected);
});
