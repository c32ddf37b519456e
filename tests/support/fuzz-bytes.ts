import fc from "fast-check";
import { cases } from "./fuzz";

/** Valid bytes with a few bits flipped, a piece cut out, noise put in, or all but their start replaced by noise. */
export function damaged(valid: fc.Arbitrary<Uint8Array>): fc.Arbitrary<Buffer> {
  const noise = fc.uint8Array({ maxLength: 200, size: "max" });
  const how = fc.constantFrom("flip", "flip", "cut", "insert", "replace");
  const places = fc.array(fc.noBias(fc.nat()), { minLength: 1, maxLength: 3 });
  return fc.tuple(valid, how, places, noise).map(([bytes, how, places, noise]) => {
    const [at, to = bytes.length] = places.map((place) => place % bytes.length);
    const [start, rest] = [bytes.subarray(0, at), bytes.subarray(at)];
    if (how === "cut") return Buffer.concat([start, bytes.subarray(to)]);
    if (how === "insert") return Buffer.concat([start, noise, rest]);
    if (how === "replace") return Buffer.concat([start, noise]);
    const flipped = Buffer.from(bytes);
    for (const place of places) flipped[place % bytes.length] ^= 1 << ((place >> 16) & 7);
    return flipped;
  });
}

/** Gives how many of the inputs were accepted. Each must be refused with `Refusal`, or pass `check`. */
export function fuzz<Decoded>(
  inputs: fc.Arbitrary<Buffer>,
  decode: (bytes: Buffer) => Decoded,
  Refusal: new () => Error,
  check: (decoded: Decoded) => void,
): number {
  let accepted = 0;
  const property = fc.property(inputs, (bytes) => {
    let decoded: Decoded;
    try {
      decoded = decode(bytes);
    } catch (error) {
      if (error instanceof Refusal) return;
      throw error;
    }
    accepted++;
    check(decoded);
  });
  fc.assert(property, { numRuns: cases(1500) });
  return accepted;
}
