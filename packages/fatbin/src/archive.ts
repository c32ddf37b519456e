import { corrupt } from "./errors";
import type { Region } from "./region";

export const ARCHIVE_MAGIC = "!<arch>\n";
export const THIN_MAGIC = "!<thin>\n";
const HEADER_BYTES = 60;
const LONGEST_NAME = 4096;

/** `contents` is null in a thin archive, where the name is the member's path. */
export interface Member {
  name: string;
  contents: Region | null;
}

const utf8 = (text: string): string => Buffer.from(text, "latin1").toString();

/** The members of a GNU, BSD, thin or Windows archive, without its tables of symbols and names. */
export function* membersOf(archive: Region): Generator<Member> {
  const isThin = archive.text(0, THIN_MAGIC.length) === THIN_MAGIC;
  let longNames: Region | undefined;
  for (let at = ARCHIVE_MAGIC.length; at < archive.size; ) {
    archive.budget.spendHeader();
    const header = archive.part(at, HEADER_BYTES, "a member's header").text(0, HEADER_BYTES);
    const digits = /^ *(\d+) *`\n$/.exec(header.slice(48))?.[1];
    if (digits === undefined) throw corrupt(`the member's header at byte ${at} is not valid`);
    const field = header.slice(0, 16).trimEnd();
    const isTable = /^\/(?!\d)/.test(field);
    const size = isThin && !isTable ? 0 : Number(digits);
    const contents = archive.part(at + HEADER_BYTES, size, "a member");
    at += HEADER_BYTES + size + (size % 2);

    if (field === "//") longNames = contents;
    if (isTable) continue;
    if (/^#1\/\d+$/.test(field)) {
      // BSD puts a long name before the contents.
      const length = Number(field.slice(3));
      const rest = contents.part(length, size - length, "a member");
      yield { name: utf8(contents.word(0, Math.min(length, LONGEST_NAME))), contents: rest };
    } else {
      const name = field.startsWith("/") ? longNames?.word(Number.parseInt(field.slice(1), 10), LONGEST_NAME) : field;
      yield { name: utf8(name?.split("\n", 1)[0]?.replace(/\/$/, "") ?? field), contents: isThin ? null : contents };
    }
  }
}
