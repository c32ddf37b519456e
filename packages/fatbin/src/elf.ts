import { corrupt, ForeignFile } from "./errors";
import type { Region } from "./region";

export const ELF_MAGIC = "\x7fELF";
const CUDA_MACHINE = 190;
const LOADED_SEGMENT = 1;
const NO_BITS = 8;
/** Says that the real index is in the first section's header. */
const EXTENDED_INDEX = 0xffff;
const LONGEST_NAME = 32;

/** Where the fields lie, by class. */
const layouts = {
  1: {
    header: { segments: 28, sections: 32, flags: 36, counts: 42 },
    section: { offset: 16, size: 20, link: 24, bytes: 40 },
    segment: { offset: 4, size: 16, bytes: 32 },
  },
  2: {
    header: { segments: 32, sections: 40, flags: 48, counts: 54 },
    section: { offset: 24, size: 32, link: 40, bytes: 64 },
    segment: { offset: 8, size: 32, bytes: 56 },
  },
};

export interface Section {
  /** Its first 32 characters. */
  name: string;
  contents(): Region;
}

export class Elf {
  private readonly layout: (typeof layouts)[1];

  constructor(readonly file: Region) {
    const [width, order] = [file.u8(4), file.u8(5)];
    if (order === 2) throw new ForeignFile("It is built for a big-endian processor, where CUDA does not run.");
    if ((width !== 1 && width !== 2) || order !== 1) throw corrupt("its ELF header is not valid");
    this.layout = layouts[width];
  }

  get isCubin(): boolean {
    return this.file.u16(18) === CUDA_MACHINE;
  }

  get flags(): number {
    return this.file.u32(this.layout.header.flags);
  }

  /** False when the section headers, or their names, have been stripped. */
  get hasSections(): boolean {
    const { sections, counts } = this.layout.header;
    return this.address(this.file, sections) !== 0 && this.file.u16(counts + 8) !== 0;
  }

  /** Those with contents in the file, which a file of debugging symbols lacks. */
  *sections(): Generator<Section> {
    const { file } = this;
    const { header, section } = this.layout;
    const start = this.address(file, header.sections);
    const stride = file.u16(header.counts + 4);
    if (stride < section.bytes) throw corrupt("its section headers are too short");
    const first = file.part(start, stride, "the section table");
    const count = file.u16(header.counts + 6) || this.address(first, section.size);
    const table = file.part(start, count * stride, "the section table");
    const contentsAt = (at: number, name: string): Region =>
      file.part(this.address(table, at + section.offset), this.address(table, at + section.size), name);

    const namesIndex = file.u16(header.counts + 8);
    const names = contentsAt(
      (namesIndex === EXTENDED_INDEX ? first.u32(section.link) : namesIndex) * stride,
      "the names",
    );
    for (let at = 0; at < table.size; at += stride) {
      file.budget.spendHeader();
      if (table.u32(at + 4) === NO_BITS) continue;
      yield { name: names.word(table.u32(at), LONGEST_NAME), contents: () => contentsAt(at, "a section") };
    }
  }

  *loadedSegments(): Generator<Region> {
    const { file } = this;
    const { header, segment } = this.layout;
    const [stride, count] = [file.u16(header.counts), file.u16(header.counts + 2)];
    if (count === 0 || stride < segment.bytes) throw corrupt("it has neither sections nor segments");
    const table = file.part(this.address(file, header.segments), count * stride, "the segment table");
    for (let at = 0; at < table.size; at += stride) {
      if (table.u32(at) !== LOADED_SEGMENT) continue;
      yield file.part(this.address(table, at + segment.offset), this.address(table, at + segment.size), "a segment");
    }
  }

  private address(region: Region, offset: number): number {
    return this.layout === layouts[2] ? region.u64(offset) : region.u32(offset);
  }
}
