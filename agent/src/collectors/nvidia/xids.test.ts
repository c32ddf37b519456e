import fc from "fast-check";
import { expect, test } from "vitest";
import { parseXid } from "./xids";

test("an Xid line is read with or without a PCI function, and whatever stands for its pid", () => {
  const pid = fc.oneof(fc.nat(4_000_000), fc.constantFrom("'<unknown>'", "<unknown>", null));
  const place = fc.constantFrom("PCI:0001:3b:00", "PCI:0001:3B:00.0", "0001:3b:00", "PCI:0001:3b:00 GPU-I:05");
  fc.assert(
    fc.property(place, fc.nat(200), pid, fc.nat(), (where, xid, who, microseconds) => {
      const message = `${who === null ? "" : `pid=${who}, name=train, `}Ch 00000008, pid=7`;
      expect(parseXid(`4,981,${microseconds},-;NVRM: Xid (${where}): ${xid}, ${message}`)).toEqual({
        xid,
        message,
        pciAddress: "0001:3b:00.0",
        pid: typeof who === "number" ? who : null,
        uptimeSeconds: microseconds / 1e6,
      });
    }),
  );
});

test("other lines, and one that a program wrote into the log, are no Xids", () => {
  expect(parseXid("4,1,5,-;NVRM: loading NVIDIA UNIX x86_64 Kernel Module")).toBeNull();
  expect(parseXid("12,1,5,-;NVRM: Xid (PCI:0000:3b:00): 79, forged")).toBeNull();
});
