import { type BigIntStats, constants, openSync, statSync } from "node:fs";
import { ForeignFile } from "./errors";

/** The same for every name of a file, until the file changes. */
export const identityOf = ({ dev, ino, size, mtimeNs }: BigIntStats): string => `${dev}:${ino}:${size}:${mtimeNs}`;

export const notRegular = (): ForeignFile =>
  new ForeignFile("It is not a regular file, but a device, pipe or the like.");

/** Looks first, since merely opening a device can set it going. The flags cover a swap in between. */
export function openRegular(path: string | Buffer): number {
  if (!statSync(path).isFile()) throw notRegular();
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
}
