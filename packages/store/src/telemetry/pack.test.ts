import { deepStrictEqual } from "node:assert";
import { CodecError, emptyColumn, MAX_STORED } from "@warpwatch/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capturedBlock } from "../../../../tests/support/captured-blocks";
import { damaged, fuzz } from "../../../../tests/support/fuzz-bytes";
import { decodePack, encodePack } from "./pack";
import { summariseHour } from "./tally";

const HOUR = 30_000_000;

function blockOf(minute: number, number: number, values: number[]) {
  const column = emptyColumn(number, { base: 10, exponent: -1 });
  column.values.set(values);
  return { minute: HOUR + minute, columns: [column] };
}

const stored = fc.oneof(fc.nat(3), fc.integer({ min: -MAX_STORED, max: MAX_STORED }));
const hours = fc
  .uniqueArray(fc.tuple(fc.nat(59), fc.constantFrom(7, 8, 32_767), fc.array(stored, { maxLength: 60, size: "max" })), {
    selector: ([minute, number]) => `${minute}/${number}`,
    maxLength: 40,
    size: "max",
  })
  .map((blocks) => blocks.map((block) => blockOf(...block)))
  .map((blocks) => summariseHour(HOUR, blocks, []));

test("a pack gives back exactly its counts, minima, sums and maxima", () => {
  fc.assert(
    fc.property(hours, (tallies) => {
      const pack = encodePack(tallies);
      deepStrictEqual(decodePack(pack, HOUR), tallies);
      deepStrictEqual(
        decodePack(pack, HOUR, (number) => number === 8),
        tallies.filter(({ number }) => number === 8),
      );
    }),
  );
});

test("a pack that is cut or extended is refused", () => {
  fc.assert(
    fc.property(hours, fc.nat(), fc.nat(255), (tallies, place, byte) => {
      const pack = encodePack(tallies);
      expect(() => decodePack(pack.subarray(0, place % pack.length), HOUR)).toThrow(CodecError);
      expect(() => decodePack(Buffer.concat([pack, Buffer.of(byte)]), HOUR)).toThrow(CodecError);
    }),
  );
});

test("damaged bytes give a CodecError or a pack that can be stored again", () => {
  const blocks = Array.from({ length: 60 }, (_, minute) => capturedBlock(HOUR + minute));
  const real = summariseHour(HOUR, blocks, []).slice(5, 8);
  const packs = damaged(fc.constantFrom(...[real, ...fc.sample(hours, 5)].map(encodePack)));
  const decode = (bytes: Buffer) => decodePack(bytes, HOUR);
  const accepted = fuzz(packs, decode, CodecError, (tallies) => deepStrictEqual(decode(encodePack(tallies)), tallies));
  expect(accepted).toBeGreaterThan(20);
});

test("the bytes of version 1 never change", () => {
  const everyMinute = Array.from({ length: 60 }, (_, minute) => blockOf(minute, 8, [400]));
  const tallies = summariseHour(HOUR, [blockOf(0, 7, [700, 705, 712]), blockOf(2, 7, [3000]), ...everyMinute], []);
  const pack = encodePack(tallies);
  expect(pack.toString("hex")).toMatchInlineSnapshot(
    `"0100020007001d4a0000000000000024e58c6080047c4f0c5e00047ecf0c64000478cf4000080008568b9045c822e410"`,
  );
  expect(decodePack(pack, HOUR)).toEqual(tallies);
  expect(() => decodePack(pack.fill(2, 0, 1), HOUR)).toThrow(/version 2 is unknown/);
});
