import { deepStrictEqual } from "node:assert";
import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { capturedBlock } from "../../../../tests/support/captured-blocks";
import { damaged, fuzz } from "../../../../tests/support/fuzz-bytes";
import { gpuMetrics } from "../metrics";
import { layoutOf } from "../readings";
import { BitWriter, CodecError } from "./bits";
import { type Block, ColumnRoom, emptyBlock, implausibilityOf, lastSecondOf, mergeBlocks, setRow } from "./block";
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

/** Columns that follow one walk, in steps of their own size and with noise, as a GPU's metrics do. */
const related = fc
  .tuple(
    fc.array(fc.oneof(fc.constant(0), fc.integer({ min: -900, max: 900 })), { minLength: 60, maxLength: 60 }),
    fc.array(fc.tuple(fc.integer({ min: -9000, max: 9000 }), fc.constantFrom(0, 1, 5)), { maxLength: 20 }),
  )
  .map(([steps, followers]): Block => {
    const walk = steps.map((_, second) => steps.slice(0, second).reduce((sum, step) => sum + step, 0));
    const columns = followers.map(([gain, noise], at) => ({
      number: at + 1,
      scale: gpuMetrics[0].scale,
      values: Float64Array.from(walk, (level, second) => level * gain + noise * (second % (at + 2)) + 0),
    }));
    return { minute: 5, columns };
  });

/** The clone gives fast-check's records a prototype. Vitest's own comparison is far slower on typed arrays. */
const roundTrip = (original: Block) => deepStrictEqual(decodeBlock(encodeBlock(original)), structuredClone(original));

describe("the block codec", () => {
  test("gives back every block, gaps included", () => {
    fc.assert(fc.property(fc.oneof(block, related), roundTrip), { numRuns: 200 });
  });

  test("blocks that share a room stay apart, and none shows through after it is cleared", () => {
    const room = new ColumnRoom(4);
    fc.assert(
      fc.property(fc.array(block, { maxLength: 3 }), (blocks) => {
        room.clear();
        const decoded = blocks.map((original) => decodeBlock(encodeBlock(original), room));
        deepStrictEqual(decoded, structuredClone(blocks));
      }),
      { numRuns: 30 },
    );
  });

  test("keeps a real H200's changing loads in under 0.4 bytes a value", () => {
    const blocks = Array.from({ length: 28 }, (_, minute) => capturedBlock(minute));
    for (const captured of blocks) roundTrip(captured);
    const bytes = blocks.reduce((sum, captured) => sum + encodeBlock(captured).length, 0);
    expect(bytes / (blocks.flatMap(({ columns }) => columns).length * 60)).toBeLessThan(0.4);
  });

  test.each([0.5, MAX_STORED + 1, 2 ** 32, Number.POSITIVE_INFINITY])("refuses to store %d", (value) => {
    expect(() => encodeBlock(utilisation(5, { 0: 1, 1: value }))).toThrow(`${value} cannot be stored`);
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
    const valid = [capturedBlock(0), ...fc.sample(block, 10), ...fc.sample(related, 10)].map(encodeBlock);
    expect(fuzz(damaged(fc.constantFrom(...valid)), decodeBlock, CodecError, roundTrip)).toBeGreaterThan(20);
  });

  test("refuses a count of columns that would take much memory, before taking it", () => {
    const out = new BitWriter();
    out.bits(1, 8);
    out.bits(5, 32);
    out.natural(2 ** 31);
    expect(() => decodeBlock(out.finish())).toThrow("a block holds at most 128 metrics");
  });

  test("keeps version 1's bytes", () => {
    const original = utilisation(29_970_000, { 0: 97, 1: 100, 59: 0 });
    expect(Buffer.from(encodeBlock(original)).toString("hex")).toBe("0101c94e505b0000000000000044c2513833c0");
    expect(
      createHash("sha1")
        .update(encodeBlock(capturedBlock(0)))
        .digest("hex"),
    ).toBe("67cba30fdc72045fec2fa50f00f3fdccc9543cb6");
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
