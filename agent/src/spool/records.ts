import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";

const CHECKSUM_LENGTH = 8;

const checksumOf = (text: string): string => crc32(text).toString(16).padStart(CHECKSUM_LENGTH, "0");

/** A line break on both sides keeps a torn or damaged record from taking its neighbour with it. */
export function encodeRecord(value: object): string {
  const json = JSON.stringify(value);
  return `\n${checksumOf(json)} ${json}\n`;
}

/** A file's records in order, with null for each damaged one. A file that cannot be read counts as one of those. */
export function readRecords<Value>(path: string): (Value | null)[] {
  try {
    return readFileSync(path, "utf8")
      .split("\n")
      .filter((line) => line !== "")
      .map((line) => {
        const json = line.slice(CHECKSUM_LENGTH + 1);
        return json !== "" && line.startsWith(checksumOf(json)) ? (JSON.parse(json) as Value) : null;
      });
  } catch {
    return [null];
  }
}
