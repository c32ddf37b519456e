import { afterAll, expect, test } from "vitest";
import { plant, type Tree } from "../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { numaNodeOf, pcieOf } from "./pci";

afterAll(cleanUp);

const ADDRESS = "0000:03:00.0";

/** Devices from the root port down to the GPU, each as its model, its link and the most that it allows. */
function chain(...devices: [model: string, now: string, most: string][]): string {
  const tree: Tree = {};
  let folder = "sys/devices/pci0000:00";
  for (const [position, [model, now, most]] of devices.entries()) {
    folder += `/0000:0${position}:00.0`;
    const values = [...model.split(":"), ...now.split(" x"), ...most.split(" x")];
    const files = ["vendor", "device", "current_link_speed", "current_link_width", "max_link_speed", "max_link_width"];
    for (const [index, file] of files.entries()) tree[`${folder}/${file}`] = `${values[index]}\n\0\0`;
  }
  return plant(scratchFolder(), { ...tree, [`sys/bus/pci/devices/${ADDRESS}`]: `-> ../../../../${folder}` });
}

const GEN1 = "2.5 GT/s PCIe x1";
const GEN3 = "8.0 GT/s PCIe x4";
const GEN4 = "16.0 GT/s PCIe x16";
const inSlowSlot = {
  link: { generation: 3, width: 4 },
  card: { generation: 4, width: 16 },
  slot: { generation: 3, width: 4 },
};

test.for([
  ["AMD", "0x1002:0x1478", "0x1002:0x1479", "0x1002:0x73bf", GEN4],
  ["Intel", "0x8086:0x4fa0", "0x8086:0x4fa4", "0x8086:0x56a0", GEN1],
] as const)("%s's cards are read at their outermost bridge", ([, upstream, downstream, gpu, inner]) => {
  const root = chain(
    ["0x1022:0x1483", GEN3, GEN3],
    [upstream, GEN3, GEN4],
    [downstream, inner, inner],
    [gpu, inner, inner],
  );
  expect(pcieOf(root, ADDRESS)).toEqual(inSlowSlot);
});

test("a switch on the mainboard is the slot", () => {
  const root = chain(
    ["0x8086:0x2030", GEN4, GEN4],
    ["0x10b5:0x8747", GEN4, GEN4],
    ["0x10b5:0x8747", GEN3, GEN3],
    ["0x10de:0x2684", GEN3, GEN4],
  );
  expect(pcieOf(root, ADDRESS)).toEqual(inSlowSlot);
});

test("what sysfs does not know is unknown", () => {
  const nothing = { link: null, card: null, slot: null };
  expect(pcieOf(chain(["0x8086:0x46a6", "Unknown x0", "Unknown x255"]), ADDRESS)).toEqual(nothing);
  expect(pcieOf(scratchFolder(), ADDRESS)).toEqual(nothing);
  const withNode = (text: string) => plant(scratchFolder(), { [`sys/bus/pci/devices/${ADDRESS}/numa_node`]: text });
  expect(["-1\n", "0\n\0", ""].map((text) => numaNodeOf(withNode(text), ADDRESS))).toEqual([null, 0, null]);
});
