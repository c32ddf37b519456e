import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { plant } from "../../../../tests/driver/tree";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { cardName } from "./pci-ids";

afterAll(cleanUp);

/** Made up, with ids that the system's own file does not have. */
const database = `# A comment
1002  Advanced Micro Devices, Inc. [AMD/ATI]
\tf001  Chip 1 [Radeon RX 10/10 XT]
# A comment among the boards
\t\tf00d 0001  Radeon RX 10 XT Turbo
\t\tf00d 0002  Some Laptop
\tf002  Chip 2 [Radeon RX 20]
\t\tf00d 0001  Radeon RX 20 Gamer
\t\tf00d 0003  Radeon RX 20 Silent
\tf003  Plainchip
8086  Intel Corporation
\tf004  DG9 [Arc Z1]`;

test.for([
  ["1002:f001", "f00d:0001", "AMD Radeon RX 10 XT Turbo (Chip 1)"],
  ["1002:f001", "f00d:0002", "AMD Radeon RX 10/10 XT (Chip 1)"],
  ["1002:f001", "f00d:0003", "AMD Radeon RX 10/10 XT (Chip 1)"],
  ["1002:f002", "f00d:0001", "AMD Radeon RX 20 (Chip 2)"],
  ["1002:f003", null, "AMD Plainchip"],
  ["1002:f004", null, "AMD GPU 1002:f004"],
] as const)("%s on board %s is %s", ([model, subsystem, name]) => {
  expect(cardName(plant(scratchFolder(), { "usr/share/misc/pci.ids": database }), "amd", model, subsystem)).toBe(name);
});

test("a gzipped database is read, and a corrupt one passed over", () => {
  const root = plant(scratchFolder(), { "usr/share/hwdata/pci.ids.gz": "corrupt", "usr/share/misc/pci.ids.gz": "" });
  writeFileSync(join(root, "usr/share/misc/pci.ids.gz"), gzipSync(database));
  expect(cardName(root, "intel", "8086:f004", null)).toBe("Intel Arc Z1 (DG9)");
});
