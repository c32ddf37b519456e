import { closeSync } from "node:fs";
import { isAbsolute } from "node:path";
import { type GpuCode, limits, printable } from "@warpwatch/model";
import { ARCHIVE_MAGIC, type Member, membersOf, THIN_MAGIC } from "./archive";
import { objectSections, programSections } from "./coff";
import { CONTAINER_MAGIC, readContainers, searchContainers } from "./containers";
import { readCubin } from "./cubin";
import { ELF_MAGIC, Elf, type Section } from "./elf";
import { explain, ForeignFile, UnreadableFile } from "./errors";
import { openRegular } from "./open";
import { readPtx } from "./ptx";
import { Budget, Region } from "./region";
import { Tally } from "./tally";

/** A Windows program keeps 8 characters of a section's name. */
const LINKED = [".nv_fatbin", ".nv_fatb"];
const RELOCATABLE = ["__nv_relfatbin", "__nv_rel"];

const lookAlikes: [starts: string[], advice: string][] = [
  [["PK\x03\x04"], "It is a zip archive, as wheels are. Unpack it, and inspect the folder."],
  [["\x1f\x8b", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh"], "It is compressed. Unpack it first."],
  [["#!"], "It is a script. Inspect the program or the environment that it runs."],
  [["\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe"], "It is a macOS binary, which cannot be inspected."],
];

function foreign(start: string): ForeignFile {
  if (start === "") return new ForeignFile("It is empty.");
  const advice = lookAlikes.find(([starts]) => starts.some((magic) => start.startsWith(magic)))?.[1];
  return new ForeignFile(advice ?? "It is not an ELF or Windows binary, an archive, a fatbin, a cubin or PTX.");
}

/** Once a program is linked, its relocatable code is only a leftover. */
function readSections(sections: Iterable<Section>, tally: Tally): void {
  let isLinked = false;
  const relocatable: Region[] = [];
  for (const { name, contents } of sections) {
    if (RELOCATABLE.includes(name)) relocatable.push(contents());
    if (!LINKED.includes(name)) continue;
    isLinked = true;
    readContainers(contents(), tally);
  }
  if (!isLinked) for (const region of relocatable) readContainers(region, tally);
}

function readElf(elf: Elf, tally: Tally): void {
  if (elf.isCubin) tally.add(readCubin(elf));
  else if (elf.hasSections) readSections(elf.sections(), tally);
  else for (const segment of elf.loadedSegments()) searchContainers(segment, tally);
}

function readBinary(file: Region, tally: Tally): void {
  const start = file.text(0, 8);
  if (start.startsWith(ELF_MAGIC)) readElf(new Elf(file), tally);
  else if (start.startsWith(CONTAINER_MAGIC)) readContainers(file, tally);
  else if (start.startsWith("MZ")) readSections(programSections(file), tally);
  else {
    const ptx = readPtx(file);
    const sections = ptx ? [] : objectSections(file);
    if (!sections) throw foreign(start);
    if (ptx) tally.add(ptx);
    readSections(sections, tally);
  }
}

function readThinMember(name: string, folder: string | undefined, budget: Budget, tally: Tally): void {
  if (folder === undefined) throw new UnreadableFile("It is a file of its own, as the archive is a thin one.");
  const descriptor = openRegular(isAbsolute(name) ? name : `${folder}/${name}`);
  try {
    readBinary(Region.ofFile(descriptor, budget), tally);
  } finally {
    closeSync(descriptor);
  }
}

function readMember({ name, contents }: Member, folder: string | undefined, budget: Budget, tally: Tally): void {
  try {
    if (contents) readBinary(contents, tally);
    else readThinMember(name, folder, budget, tally);
  } catch (error) {
    // Archives also hold import stubs, bitcode and metadata.
    if (error instanceof ForeignFile) return;
    throw new UnreadableFile(`Member ${printable(name, limits.textLength)}: ${explain(error)}`);
  }
}

/**
 * The CUDA code in an open file, found from its headers alone. `explain` puts what it throws into words.
 * A thin archive's members are looked for in `folder`; without one, no other file is opened.
 */
export function readGpuCode(descriptor: number, folder?: string): GpuCode {
  const file = Region.ofFile(descriptor, new Budget());
  const tally = new Tally();
  if ([ARCHIVE_MAGIC, THIN_MAGIC].includes(file.text(0, ARCHIVE_MAGIC.length))) {
    for (const member of membersOf(file)) readMember(member, folder, file.budget, tally);
  } else readBinary(file, tally);
  return tally.code;
}
