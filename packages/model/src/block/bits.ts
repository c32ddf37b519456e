/** Bytes that are not what their format says. The message names the cause. */
export class CodecError extends Error {
  override readonly name = "CodecError";
}

/** A Rice quotient this large is written as an Exp-Golomb number, so that one jump stays short. */
const RICE_ESCAPE = 12;

export const zigzag = (value: number): number => ((value << 1) ^ (value >> 31)) >>> 0;
export const unzigzag = (value: number): number => (value >>> 1) ^ -(value & 1);

const naturalLength = (value: number): number => 2 * (32 - Math.clz32(value + 1)) - 1;

export function riceLength(value: number, shift: number): number {
  const quotient = value >>> shift;
  return shift + (quotient < RICE_ESCAPE ? quotient + 1 : RICE_ESCAPE + naturalLength(quotient - RICE_ESCAPE));
}

export class BitWriter {
  private bytes = new Uint8Array(256);
  private position = 0;

  /** The low `count` bits of `value`, highest first; at most 32. */
  bits(value: number, count: number): void {
    if ((this.position + count) >> 3 >= this.bytes.length) {
      const grown = new Uint8Array(this.bytes.length * 2);
      grown.set(this.bytes);
      this.bytes = grown;
    }
    for (let left = count; left > 0; ) {
      const index = this.position >> 3;
      const room = 8 - (this.position & 7);
      const taken = Math.min(room, left);
      left -= taken;
      this.bytes[index] = (this.bytes[index] ?? 0) | (((value >>> left) & ((1 << taken) - 1)) << (room - taken));
      this.position += taken;
    }
  }

  flag(value: boolean): void {
    this.bits(value ? 1 : 0, 1);
  }

  /** Exp-Golomb, for 0 to 2^32 - 2. */
  natural(value: number): void {
    const width = 32 - Math.clz32(value + 1);
    this.bits(0, width - 1);
    this.bits(value + 1, width);
  }

  rice(value: number, shift: number): void {
    const quotient = value >>> shift;
    if (quotient < RICE_ESCAPE) {
      this.bits(1, quotient + 1);
    } else {
      this.bits(0, RICE_ESCAPE);
      this.natural(quotient - RICE_ESCAPE);
    }
    this.bits(value, shift);
  }

  finish(): Uint8Array {
    return this.bytes.slice(0, (this.position + 7) >> 3);
  }
}

export class BitReader {
  private position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  flag(): boolean {
    const byte = this.bytes[this.position >> 3];
    if (byte === undefined) throw new CodecError("the data is cut short");
    return ((byte >> (7 - (this.position++ & 7))) & 1) === 1;
  }

  bits(count: number): number {
    let value = 0;
    for (let read = 0; read < count; read++) value = value * 2 + (this.flag() ? 1 : 0);
    return value;
  }

  natural(): number {
    let zeros = 0;
    while (!this.flag()) if (++zeros > 31) throw new CodecError("a number is too long");
    return 2 ** zeros + this.bits(zeros) - 1;
  }

  rice(shift: number): number {
    let quotient = 0;
    while (quotient < RICE_ESCAPE && !this.flag()) quotient++;
    if (quotient === RICE_ESCAPE) quotient += this.natural();
    const value = quotient * 2 ** shift + this.bits(shift);
    if (value >= 2 ** 32) throw new CodecError("a number is too large");
    return value;
  }

  /** Only zero padding up to the next byte may be left. */
  finish(): void {
    const left = this.bytes.length * 8 - this.position;
    if (left >= 8 || this.bits(left) !== 0) throw new CodecError("bytes follow the end of the data");
  }
}
