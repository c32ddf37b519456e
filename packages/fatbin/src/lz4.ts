const SHORTEST_MATCH = 4;
/** Says that more bytes of a length follow. */
const LONG = 15;

/** The first bytes of an LZ4 block, from its first bytes. Damage gives wrong bytes, and no error. */
export function unpackStart(packed: Buffer, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  let [read, written] = [0, 0];
  const next = (): number => packed[read++] ?? 0;
  const lengthFrom = (nibble: number): number => {
    let total = nibble;
    for (let more = nibble === LONG ? 255 : 0; more === 255; total += more) more = next();
    return total;
  };
  const write = (count: number, byte: () => number): void => {
    for (const end = Math.min(length, written + count); written < end; written++) bytes[written] = byte();
  };
  while (written < length && read < packed.length) {
    const token = next();
    write(lengthFrom(token >> 4), next);
    const distance = next() + 256 * next();
    write(lengthFrom(token & LONG) + SHORTEST_MATCH, () => bytes[written - distance] ?? 0);
  }
  return bytes;
}
