import { createHash } from "node:crypto";
import { brotliCompressSync, constants } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { all, encoded, sourceOf } from "../../../../tests/support/backups";
import { BadBackupError, decode, LINE_BYTES, verify } from "./format";
import { batchesOf, manifestOf } from "./records";

const manifest = {
  createdAt: "2026-01-01T00:00:00.000Z",
  release: "0.1.0",
  migrations: [{ name: "0001_initial", checksum: "made up" }],
  partitions: [],
  sequences: [],
  tables: [{ name: "public.settings", columns: ["key", "value"] }],
};
const batch = { table: "public.settings", rows: [["a", null]] };
const whole = [manifest, batch, batch, { rowCount: 2 }];

const compressed = (data: string | Uint8Array) =>
  brotliCompressSync(data, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });

/** A file with a true checksum, whatever it holds. */
function sealed(body: Uint8Array, head = "warpwatch-backup 1\n") {
  const start = Buffer.concat([Buffer.from(head), body]);
  return Buffer.concat([start, createHash("sha256").update(start).digest()]);
}

async function read(bytes: Buffer) {
  const source = sourceOf(bytes);
  await verify(source);
  return [await manifestOf(source), ...(await all(batchesOf(source)))];
}

test("format 1 is a line, lines of JSON in Brotli, and their SHA-256", async () => {
  const lines = whole.map((record) => `${JSON.stringify(record)}\n`).join("");
  expect(await read(sealed(compressed(lines)))).toEqual([manifest, batch, batch]);
});

test("any text comes back, however the file is cut into chunks", async () => {
  const records = fc.array(fc.array(fc.option(fc.string({ unit: "binary" }))));
  await fc.assert(
    fc.asyncProperty(records, fc.integer({ min: 7, max: 200 }), async (written, chunkBytes) => {
      const source = sourceOf(await encoded(written), chunkBytes);
      await verify(source);
      expect(await all(decode(source))).toEqual(written);
    }),
    { numRuns: 30 },
  );
});

test("a change of any byte, a cut at any length and any addition are refused", async () => {
  const good = await encoded(whole);
  for (const at of good.keys()) {
    const flipped = Buffer.from(good);
    flipped[at] ^= 1 << (at % 8);
    for (const bad of [flipped, good.subarray(0, at), Buffer.concat([good, good.subarray(0, at + 1)])]) {
      await expect(verify(sourceOf(bad))).rejects.toThrow(BadBackupError);
    }
  }
});

test("nonsense under a true checksum is refused", async () => {
  const bodies = fc.oneof(
    fc.uint8Array(),
    fc.uint8Array().map((bytes) => compressed(bytes)),
    fc.array(fc.oneof(fc.jsonValue(), fc.constant(manifest), fc.constant(batch))).map((records) => {
      return compressed(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    }),
  );
  await fc.assert(
    fc.asyncProperty(bodies, async (body) => {
      await expect(read(sealed(body))).rejects.toThrow(BadBackupError);
    }),
  );
});

test.each([
  ["a lost batch", () => encoded([manifest, batch, { rowCount: 2 }]), "rows are missing"],
  ["rows after the end", () => encoded([...whole, batch]), "does not belong"],
  ["a line without end", () => sealed(compressed(Buffer.alloc(LINE_BYTES + 1))), "too long"],
  ["a newer format", () => sealed(Buffer.alloc(9), "warpwatch-backup 2\n"), "newer release"],
  ["another program's file", () => Buffer.from("PGDMP"), "not a backup"],
])("%s is named", async (_, make, cause) => {
  await expect(read(await make())).rejects.toThrow(cause);
});
