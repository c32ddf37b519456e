import { type Image, majorOf } from "@warpwatch/model";
import { ELF_MAGIC, type Elf } from "./elf";
import { corrupt } from "./errors";
import type { Region } from "./region";
import type { Container } from "./tally";

/** The layout of CUDA 13, and of Blackwell's code in 12.8 and 12.9. It moved the target within the flags. */
export const NEW_ABI = 8;
const SPECIFIC_FLAG = { old: 0x800, new: 0x8 };
const SPECIFIC_ATTRIBUTE = 9;
const SIZED_FORMAT = 4;
const HOPPER = 90;
const VERSION_AT = 20;
export const TOOLKIT_BYTES = VERSION_AT + 4;

export function checkedArchitecture(architecture: number): number {
  if (architecture >= 10 && architecture < 1000) return architecture;
  throw corrupt(`${architecture} is no GPU architecture`);
}

/** CUDA 13 marks an `a` target here. An attribute is a format, a name, and a value or the size of one. */
function declaresSpecific(attributes: Region): boolean {
  for (
    let at = 0;
    attributes.holds(at, 4);
    at += 4 + (attributes.u8(at) === SIZED_FORMAT ? attributes.u16(at + 2) : 0)
  ) {
    attributes.budget.spendHeader();
    if (attributes.u8(at + 1) === SPECIFIC_ATTRIBUTE) return attributes.u8(at + 2) !== 0;
  }
  return false;
}

/** From a cubin's first `TOOLKIT_BYTES`. The old layout has the toolkit, such as 129, for its ELF version. */
export function toolkitIn(start: Buffer): number | null {
  const isOld = start.toString("latin1", 0, 4) === ELF_MAGIC && start.readUInt8(8) < NEW_ABI;
  return (isOld && majorOf(start.readUInt32LE(VERSION_AT))) || null;
}

/** Machine code on its own, as a container of one image. */
export function readCubin(elf: Elf): Container {
  const { file, flags } = elf;
  const isNew = file.u8(8) >= NEW_ABI;
  let isSpecific = (flags & (isNew ? SPECIFIC_FLAG.new : SPECIFIC_FLAG.old)) !== 0;
  let toolkit = toolkitIn(file.peek(0, TOOLKIT_BYTES));
  let isEmpty = true;
  for (const { name, contents } of elf.sections()) {
    if (name.startsWith(".text")) isEmpty = false;
    if (name === ".nv.compat") isSpecific ||= declaresSpecific(contents());
    if (name === ".note.nv.tkinfo") toolkit = Number(/release (\d\d)\./.exec(contents().text(0, 512))?.[1]) || toolkit;
  }
  const architecture = checkedArchitecture((isNew ? flags >> 8 : flags) & 0xff);
  // Before Hopper the flag meant something else.
  const variant = isSpecific && architecture >= HOPPER ? "a" : "";
  const image: Image = { kind: "cubin", architecture, variant, ptxVersion: null };
  return { images: [image], toolkit, isEmpty, bytes: file.size };
}
