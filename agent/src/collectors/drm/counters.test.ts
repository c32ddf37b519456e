import fc from "fast-check";
import { expect, test } from "vitest";
import { ARC, fdinfo } from "../../../../tests/drm/cards";
import { parseFdinfo } from "./fdinfo";
import { EnergyMeter } from "./hwmon";
import { Usage } from "./usage";

const holding = (info: string, pid = 7) => ({ pid, isKeeper: false, hasKfd: false, client: parseFdinfo(info) });

test("an energy counter gives no power when it starts, stands, wraps, is reset, fails or was long unread", () => {
  const meter = new EnergyMeter();
  const joules = [4000, 4050, 4050, 4290, 20, 50, 0, 10, null, 30, 40];
  const watts = joules.map((count, second) => meter.watts(count === null ? null : count * 1e6, second));
  expect(watts).toEqual([null, 50, null, 240, null, 30, null, 10, null, null, 10]);
  expect(meter.watts(900e6, 60)).toBeNull();
});

test("memory is in bytes, KiB or MiB, and what is resident counts before what is asked for", () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(["", 1], [" KiB", 1024], [" MiB", 2 ** 20]), (count, [unit, scale]) => {
      const figures = {
        "resident-vram0": `${count}${unit}`,
        "total-vram0": "9 MiB",
        "total-gtt": 5,
        "total-cycles-rcs": 9,
      };
      expect(Object.fromEntries(parseFdinfo(fdinfo(ARC, 1, figures)).memory)).toEqual({ vram0: count * scale, gtt: 5 });
    }),
  );
});

test("a counter that steps back is not counted twice when it catches up", () => {
  const usage = new Usage("i915", false);
  const loads = [500, 400, 600].map((milliseconds, second) => {
    usage.update([holding(fdinfo(ARC, 1, { "engine-render": `${milliseconds * 1e6} ns` }))], second, true);
    return usage.readings.utilizationPercent;
  });
  expect(loads).toEqual([null, 0, 10]);
});

test("whatever fdinfo holds, loads are percentages and memory is a count, or they are unknown", () => {
  const key = fc.constantFrom("engine-rcs", "engine-capacity-rcs", "cycles-rcs", "total-cycles-rcs", "resident-vram");
  const value = fc.oneof(fc.bigInt(0n, 2n ** 64n).map(String), fc.constantFrom("0", "1 constructor"), fc.string());
  const info = fc.tuple(fc.nat(2), fc.dictionary(key, value)).map(([id, figures]) => fdinfo(ARC, id, figures));
  fc.assert(
    fc.property(fc.array(fc.array(info, { maxLength: 4 }), { maxLength: 4 }), (rounds) => {
      const usage = new Usage("xe", false);
      for (const [second, infos] of rounds.entries()) {
        usage.update(infos.map(holding), second, true);
        for (const { utilizationPercent, memoryBytes } of usage.tenants ?? []) {
          expect(utilizationPercent === null || (utilizationPercent >= 0 && utilizationPercent <= 100)).toBe(true);
          expect(memoryBytes === null || Number.isSafeInteger(memoryBytes)).toBe(true);
        }
      }
    }),
  );
});
