import type { Section } from "./elf";
import { ForeignFile } from "./errors";
import type { Region } from "./region";

/** x86, x86-64 and arm64. */
const MACHINES = [0x14c, 0x8664, 0xaa64];
const SECTION_BYTES = 40;
const BIG_OBJECT_CLASS = "\xc7\xa1\xba\xd1";

interface Layout {
  tableStart: number;
  count: number;
  /** Where names of more than 8 characters are. */
  strings: number;
}

function layoutAt(file: Region, header: number): Layout {
  return {
    tableStart: header + 20 + file.u16(header + 16),
    count: file.u16(header + 2),
    strings: file.u32(header + 8) + file.u32(header + 12) * 18,
  };
}

function* sectionsOf(file: Region, { tableStart, count, strings }: Layout): Generator<Section> {
  const table = file.part(tableStart, count * SECTION_BYTES, "the section table");
  for (let at = 0; at < table.size; at += SECTION_BYTES) {
    file.budget.spendHeader();
    const [start, padded] = [table.u32(at + 20), table.u32(at + 16)];
    if (start === 0) continue;
    // Whatever its name, since that is how a cut file shows: its headers come first.
    const contents = file
      .part(start, padded, "a section")
      .part(0, Math.min(table.u32(at + 8) || padded, padded), "a section");
    const name = table.word(at, 8);
    yield {
      name: /^\/\d+$/.test(name) ? file.word(strings + Number(name.slice(1)), 32) : name,
      contents: () => contents,
    };
  }
}

/** The sections of a Windows DLL or EXE. */
export function programSections(file: Region): Iterable<Section> {
  const header = file.holds(0x3c, 4) ? file.u32(0x3c) : file.size;
  if (!file.holds(header, 4) || file.text(header, 4) !== "PE\0\0") {
    throw new ForeignFile("It starts like a Windows program but has no PE header: it is truncated, or something else.");
  }
  return sectionsOf(file, layoutAt(file, header + 4));
}

/** The sections of a Windows object, or null for any other file. The format has no magic number. */
export function objectSections(file: Region): Iterable<Section> | null {
  if (!file.holds(0, 20)) return null;
  if (file.holds(0, 56) && file.u32(0) === 0xffff0000 && file.text(12, 4) === BIG_OBJECT_CLASS) {
    return sectionsOf(file, { tableStart: 56, count: file.u32(44), strings: file.u32(48) + file.u32(52) * 20 });
  }
  if (!MACHINES.includes(file.u16(0)) || file.u16(16) !== 0) return null;
  const layout = layoutAt(file, 0);
  return file.holds(layout.tableStart, layout.count * SECTION_BYTES) ? sectionsOf(file, layout) : null;
}
