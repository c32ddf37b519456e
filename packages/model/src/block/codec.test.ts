import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gpuMetrics } from "../metrics";
import { layoutOf } from "../readings";
import { CodecError } from "./bits";
import { type Block, emptyBlock, implausibilityOf, lastSecondOf, mergeBlocks, setRow } from "./block";
import { decodeBlock, encodeBlock } from "./codec";
import { MAX_STORED } from "./integers";

const stored = fc.oneof(
  fc.constant(Number.NaN),
  fc.integer({ min: 0, max: 3 }),
  fc.integer({ min: -MAX_STORED, max: MAX_STORED }),
);
const column = fc.record({
  number: fc.integer({ min: 1, max: 300 }),
  scale: fc.record({ base: fc.constantFrom(2 as const, 10 as const), exponent: fc.integer({ min: -3, max: 20 }) }),
  values: fc
    .array(stored, { minLength: 60, maxLength: 60 })
    .filter((values) => values.some((value) => !Number.isNaN(value)))
    .map((values) => Float64Array.from(values)),
});
const block = fc.record({
  minute: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  columns: fc
    .uniqueArray(column, { selector: ({ number }) => number, maxLength: 6 })
    .map((columns) => columns.sort((a, b) => a.number - b.number)),
});

function utilisation(minute: number, bySecond: Record<number, number>): Block {
  const made = emptyBlock(minute, layoutOf([gpuMetrics[0]]));
  for (const [second, value] of Object.entries(bySecond)) setRow(made, minute * 60 + Number(second), [value]);
  return made;
}

describe("the block codec", () => {
  test("gives back every block, gaps included", () => {
    fc.assert(fc.property(block, (original) => void expect(decodeBlock(encodeBlock(original))).toEqual(original)));
  });

  test("refuses a block that is cut short or followed by more", () => {
    fc.assert(
      fc.property(block, fc.nat(), (original, cut) => {
        const bytes = encodeBlock(original);
        expect(() => decodeBlock(bytes.subarray(0, cut % bytes.length))).toThrow(CodecError);
        expect(() => decodeBlock(Uint8Array.of(...bytes, 0))).toThrow(CodecError);
      }),
    );
  });

  test("turns damaged bytes into a CodecError or a block that can be stored again", () => {
    fc.assert(
      fc.property(block, fc.nat(), fc.integer({ min: 1, max: 255 }), (original, at, flip) => {
        const bytes = encodeBlock(original);
        bytes[at % bytes.length] ^= flip;
        let decoded: Block;
        try {
          decoded = decodeBlock(bytes);
        } catch (error) {
          return void expect(error).toBeInstanceOf(CodecError);
        }
        expect(decodeBlock(encodeBlock(decoded))).toEqual(decoded);
      }),
      { numRuns: 500 },
    );
  });

  test("keeps version 1's bytes", () => {
    const original = utilisation(29_970_000, { 0: 97, 1: 100, 59: 0 });
    expect(Buffer.from(encodeBlock(original)).toString("hex")).toBe("0101c94e505b0000000000000044c2513833c0");
  });

  test("names a codec version that it does not know", () => {
    expect(() => decodeBlock(Uint8Array.of(9, 0, 0, 0, 0, 128))).toThrow("block codec 9 is unknown");
  });
});

describe("blocks", () => {
  test("merging fills gaps and never overwrites", () => {
    const merged = mergeBlocks(utilisation(5, { 0: 10, 1: 0 }), utilisation(5, { 1: 99, 2: 30 }));
    expect(merged).toEqual(utilisation(5, { 0: 10, 1: 0, 2: 30 }));
    expect(lastSecondOf(merged)).toBe(302);
  });

  test("merging a block with itself changes nothing", () => {
    fc.assert(fc.property(block, (original) => void expect(mergeBlocks(original, original)).toEqual(original)));
  });

  test("merging converts to the first block's scale", () => {
    const tenths = emptyBlock(5, [{ number: 1, scale: { base: 10, exponent: -1 } }]);
    setRow(tenths, 301, [456]);
    expect(mergeBlocks(utilisation(5, { 0: 10 }), tenths)).toEqual(utilisation(5, { 0: 10, 1: 46 }));
  });

  test("a reading outside its metric's range is named", () => {
    expect(implausibilityOf(utilisation(5, { 3: 1980 }))).toBe("utilizationPercent is 1980, outside 0 to 100");
    expect(implausibilityOf(utilisation(5, { 3: 100 }))).toBeNull();
  });
});
