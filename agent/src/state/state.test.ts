import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../../../tests/support/processes";
import { type Machine, readMachine } from "./machine";
import { AgentState } from "./state";

afterAll(cleanUp);

const node: Machine = { machineId: "aaaa", name: "node-1", hardware: ["mac-1", "board-1"], bootId: "boot-1" };
const container: Machine = { ...node, machineId: null, hardware: [] };
const elsewhere = { name: "node-2", hardware: ["mac-2"], bootId: "boot-2" };

describe("AgentState", () => {
  test.each<[string, Machine, Partial<Machine>]>([
    ["after a reboot", node, { bootId: "boot-2" }],
    ["renamed", node, { name: "node-9", bootId: "boot-2", hardware: ["board-1"] }],
    ["with new parts", node, { hardware: ["mac-9"], bootId: "boot-2" }],
    ["with a machine id made at each boot", node, { machineId: "bbbb", bootId: "boot-2" }],
    ["in a new container", container, { name: "4f2a9c" }],
    ["in a container after a reboot", container, { bootId: "boot-2" }],
  ])("a machine %s finds its own state, which the first agent holds", async (_, before, change) => {
    const folder = scratchFolder();
    await AgentState.open(folder, before);
    await expect(AgentState.open(folder, { ...before, ...change })).rejects.toThrow(/Another agent on this machine/);
  });

  test.each<[string, Machine, Partial<Machine>]>([
    ["another machine", node, { ...elsewhere, machineId: "bbbb" }],
    ["a diskless node with the same machine id", node, elsewhere],
    ["a namesake", node, { ...elsewhere, machineId: "bbbb", name: node.name }],
    ["a container on another host", container, { ...elsewhere, hardware: [] }],
  ])("%s gets a state of its own in a shared folder", async (_, first, change) => {
    const folder = scratchFolder();
    const one = await AgentState.open(folder, first);
    const other = await AgentState.open(folder, { ...first, ...change });
    expect(other.saved.secret).not.toBe(one.saved.secret);
    expect(other.spoolPath).not.toBe(one.spoolPath);
  });

  test("only its owner can read it", async () => {
    const folder = join(scratchFolder(), "state");
    await AgentState.open(folder, node);
    const paths = ["", ...readdirSync(folder, { recursive: true })].map((name) => join(folder, `${name}`));
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700, 0o700, 0o600, 0o600]);
  });

  test("a newer format is refused untouched", async () => {
    const folder = scratchFolder();
    const text = JSON.stringify({ version: 2, machine: node });
    write(folder, "machines/future/agent.json", text);
    await expect(AgentState.open(folder, node)).rejects.toThrow(/format 2, from a newer Warpwatch/);
    expect(readdirSync(join(folder, "machines"), { recursive: true })).toEqual(["future", "future/agent.json"]);
    expect(readFileSync(join(folder, "machines/future/agent.json"), "utf8")).toBe(text);
  });

  test("a folder that cannot be made is named", async () => {
    const folder = scratchFolder();
    write(folder, "file", "");
    await expect(AgentState.open(join(folder, "file"), node)).rejects.toThrow(/Cannot keep state in .*--state/);
  });
});

test("a machine is read from its root, and from the real one where that says nothing", () => {
  const root = scratchFolder();
  write(root, "etc/machine-id", "uninitialized\n");
  const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  expect(readMachine(root, undefined)).toEqual({ machineId: null, name: hostname(), hardware: [], bootId });
  write(root, "etc/machine-id", "abc123\n");
  write(root, "etc/hostname", "from-etc\n");
  write(root, "proc/sys/kernel/random/boot_id", "boot-7\n");
  expect(readMachine(root, undefined)).toMatchObject({ machineId: "abc123", name: "from-etc", bootId: "boot-7" });
  write(root, "proc/sys/kernel/hostname", "from-kernel\n");
  expect(readMachine(root, undefined).name).toBe("from-kernel");
  expect(readMachine(root, "given").name).toBe("given");
});

function write(root: string, path: string, text: string) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
