import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cleanUp, scratchFolder } from "../../../../tests/support/processes";
import { hubIdAt } from "./hub-id";

afterAll(cleanUp);

function idIn(boot: string, network: number) {
  const proc = scratchFolder();
  for (const folder of ["sys/kernel/random", "self/ns"]) mkdirSync(join(proc, folder), { recursive: true });
  writeFileSync(join(proc, "sys/kernel/random/boot_id"), boot);
  symlinkSync(`net:[${network}]`, join(proc, "self/ns/net"));
  return hubIdAt({ host: "0.0.0.0", port: 4680 }, proc);
}

test("containers with one host name and port have different ids, and a restarted hub its own again", () => {
  expect(new Set([idIn("a", 1), idIn("a", 2), idIn("b", 1)]).size).toBe(3);
  expect(idIn("a", 1)).toBe(idIn("a", 1));
});
