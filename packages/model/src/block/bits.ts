/** Bytes that are not what their format says. The message names the cause. */
export class CodecError extends Error {
  override readonly name = "CodecError";
}

/** So many bits fit in 32 beside the part of a byte that is already used. */
const WINDOW_BITS = 24;

export const zigzag = (value: number): number => ((value << 1) ^ (value >> 31)) >>> 0;
export const unzigzag = (value: number): number => (value >>> 1) ^ -(value & 1);

export const widthOf = (value: number): number => 32 - Math.clz32(value);

export class BitWriter {
  private bytes = new Uint8Array(1024);
  private length = 0;
  /** Its low `pendingBits` are not yet a whole byte. */
  private pending = 0;
  private pendingBits = 0;

  /** The low `count` bits of `value`, highest first; at most 32. */
  bits(value: number, count: number): void {
    if (count > WINDOW_BITS) {
      this.bits(value >>> 16, count - 16);
      this.bits(value, 16);
      return;
    }
    this.pending = (this.pending << count) | (value & ((1 << count) - 1));
    this.pendingBits += count;
    while (this.pendingBits >= 8) {
      if (this.length === this.bytes.length) this.grow();
      this.pendingBits -= 8;
      this.bytes[this.length++] = this.pending >> this.pendingBits;
    }
  }

  flag(value: boolean): void {
    this.bits(value ? 1 : 0, 1);
  }

  /** Exp-Golomb of order `shift`, for 0 to 2^31. The higher the order, the less large numbers cost. */
  natural(value: number, shift = 0): void {
    const marked = value + (1 << shift);
    const width = widthOf(marked);
    const length = 2 * width - 1 - shift;
    if (length > WINDOW_BITS) this.bits(0, length - width);
    this.bits(marked, length > WINDOW_BITS ? width : length);
  }

  /** For a number whose size cannot be guessed. */
  signed(value: number): void {
    const folded = zigzag(value);
    const width = widthOf(folded);
    this.natural(width);
    if (width > 1) this.bits(folded, width - 1);
  }

  finish(): Uint8Array {
    this.bits(0, -this.pendingBits & 7);
    return this.bytes.slice(0, this.length);
  }

  private grow(): void {
    const grown = new Uint8Array(this.bytes.length * 2);
    grown.set(this.bytes);
    this.bytes = grown;
  }
}

export class BitReader {
  private position = 0;
  private readonly end: number;

  constructor(private readonly bytes: Uint8Array) {
    this.end = bytes.length * 8;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  /** At most 32. */
  bits(count: number): number {
    if (count > WINDOW_BITS) return this.bits(count - 16) * 2 ** 16 + this.bits(16);
    const value = (this.window() >>> 8) >> (WINDOW_BITS - count);
    this.skip(count);
    return value;
  }

  natural(shift = 0): number {
    const window = this.window();
    const length = 2 * Math.clz32(window) + 1 + shift;
    if (length > WINDOW_BITS) return this.longNatural(shift);
    this.skip(length);
    return (window >>> (32 - length)) - (1 << shift);
  }

  signed(): number {
    const width = this.natural();
    return width === 0 ? 0 : unzigzag(this.belowLeadingOne(width - 1));
  }

  /** Only zero padding up to the next byte may be left. */
  finish(): void {
    const left = this.end - this.position;
    if (left >= 8 || this.bits(left) !== 0) throw new CodecError("bytes follow the end of the data");
  }

  private longNatural(shift: number): number {
    let width = shift;
    while (width < 32 && !this.flag()) width++;
    return this.belowLeadingOne(width) - (1 << shift);
  }

  private belowLeadingOne(count: number): number {
    if (count > 31) throw new CodecError("a number is too long");
    return ((1 << count) >>> 0) + this.bits(count);
  }

  /** The next bits at the top of 32, of which `WINDOW_BITS` are sure. Zeros follow the end. */
  private window(): number {
    const { bytes, position } = this;
    const at = position >> 3;
    const word =
      ((bytes[at] ?? 0) << 24) | ((bytes[at + 1] ?? 0) << 16) | ((bytes[at + 2] ?? 0) << 8) | (bytes[at + 3] ?? 0);
    return word << (position & 7);
  }

  private skip(count: number): void {
    this.position += count;
    if (this.position > this.end) throw new CodecError("the data is cut short");
  }
}
